package ir

import (
	"math"
	"strconv"
)

// FormatRows spells an estimated count briefly: 12, 1.5k, 150k, 6M.
func FormatRows(rows float64) string {
	return scaled(math.Round(rows), 1000, []string{"", "k", "M", "G", "T"})
}

// FormatBytes spells an estimated size briefly: 80 B, 1.5 MiB.
func FormatBytes(bytes float64) string {
	return scaled(math.Round(bytes), 1024, []string{" B", " KiB", " MiB", " GiB", " TiB"})
}

func scaled(n, step float64, units []string) string {
	for len(units) > 1 && math.Round(n) >= step {
		n, units = n/step, units[1:]
	}
	if n < 10 {
		return strconv.FormatFloat(math.Round(n*10)/10, 'f', -1, 64) + units[0]
	}
	return strconv.FormatFloat(math.Round(n), 'g', 6, 64) + units[0]
}
