// Counts and ranks made-up words. The study sets ROUNDS.
package main

import (
	"fmt"
	"sort"
	"strconv"
)

const ROUNDS = 100

func rank(seed int) int {
	counts := map[string]int{}
	for at := 0; at < 20000; at++ {
		seed = (seed*75 + 74) % 65537
		counts["w"+strconv.Itoa(seed%1500)]++
	}
	values := make([]int, 0, len(counts))
	for _, count := range counts {
		values = append(values, count)
	}
	sort.Ints(values)
	return values[len(values)-1]
}

func main() {
	total := 0
	for round := 0; round < ROUNDS; round++ {
		total += rank(round)
	}
	fmt.Println(total)
}
