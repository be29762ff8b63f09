// Adds up invoices. The argument adds more of one kind of work.
package main

import (
	"fmt"
	"os"

	"github.com/shopspring/decimal"
)

func main() {
	rate, total, count := decimal.New(19, -2), decimal.Zero, 0
	for n := 0; n < 400000; n++ {
		price := decimal.New(int64(n*7919%100000), -2)
		total = total.Add(price.Mul(rate))
		count += len(total.String())
		for again := 0; again < 4; again++ {
			count += extra(os.Args[1], price)
		}
	}
	fmt.Println(total, count)
}

func extra(kind string, price decimal.Decimal) int {
	switch kind {
	case "digits":
		// The oldest commits lack the method, and this compiles there too.
		return interface{}(price).(interface{ NumDigits() int }).NumDigits()
	case "integers":
		return price.BigInt().Sign()
	case "rounding":
		return price.Abs().Round(2).Sign()
	default:
		return decimal.RequireFromString("12345.678").Sign()
	}
}
