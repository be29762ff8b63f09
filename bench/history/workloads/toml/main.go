// Decodes and encodes a configuration with dates in it.
package main

import (
	"bytes"
	"strings"

	"github.com/BurntSushi/toml"
)

const server = `[[server]]
name = "alpha"
ports = [8000, 8001]
started = 2020-05-27T07:32:00
day = 2020-05-27
limits = { load = 0.75, open = true }
`

func main() {
	text := strings.Repeat(server, 200)
	for round := 0; round < 150; round++ {
		var value map[string]interface{}
		meta, err := toml.Decode(text, &value)
		if err != nil || !meta.IsDefined("server") || toml.NewEncoder(&bytes.Buffer{}).Encode(value) != nil {
			panic("the round trip failed")
		}
	}
}
