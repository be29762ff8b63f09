// Builds a search index again and again. Most of its time goes to allocating and to collecting garbage.
package index

import (
	"sort"
	"strconv"
	"strings"
	"testing"
)

func documents(count int) []string {
	var texts []string
	for id := 0; id < count; id++ {
		var words []string
		for word := 0; word < 12; word++ {
			words = append(words, "w"+strconv.Itoa((id*7919+word*104729)%20000))
		}
		texts = append(texts, strings.Join(words, " "))
	}
	return texts
}

func postings(texts []string) map[string][]int {
	found := map[string][]int{}
	for id, text := range texts {
		for _, word := range strings.Fields(strings.ToUpper(text)) {
			found[word] = append(found[word], id)
		}
	}
	return found
}

func vocabulary(found map[string][]int) []string {
	var words []string
	for word := range found {
		words = append(words, word)
	}
	sort.Strings(words)
	return words
}

func TestIndex(t *testing.T) {
	for round := 0; round < 32; round++ {
		if len(vocabulary(postings(documents(10000)))) == 0 {
			t.Fatal("the index is empty")
		}
	}
}
