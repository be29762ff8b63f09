// Renders a document that has every kind of block.
package main

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

const page = "# Title\n\nSome *text*, <b a='1'>markup</b> and a [link](/path).\n\n- [x] one\n- two\n  1. nested\n\n" +
	"```go\n\tfenced\n```\n\n\tindented\n\n<div>\nblock\n</div>\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n"

func main() {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM))
	source := []byte(strings.Repeat(page, 100))
	for round := 0; round < 150; round++ {
		if err := markdown.Convert(source, &bytes.Buffer{}); err != nil {
			panic(err)
		}
	}
}
