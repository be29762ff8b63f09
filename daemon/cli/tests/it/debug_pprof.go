// A program that holds 64 MiB, keeps a core busy, and serves /debug/pprof on a loopback port that it prints.
package main

import (
	"fmt"
	"net"
	"net/http"
	_ "net/http/pprof"
)

var held []byte
var turns uint64

//go:noinline
func hold() { held = make([]byte, 64<<20) }

//go:noinline
func spin() {
	for {
		turns++
	}
}

func main() {
	hold()
	go spin()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	fmt.Println(listener.Addr())
	panic(http.Serve(listener, nil))
}
