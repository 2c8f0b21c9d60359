package job

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/rt"
	"github.com/pipec-dev/pipec/rt/units"
)

func printStats(out io.Writer, stats rt.Stats) {
	const precision = 100 * time.Microsecond
	var text strings.Builder
	text.WriteString("stage\ttime\ttasks\tspilled\n")
	for _, stage := range stats.Stages {
		fmt.Fprintf(&text, "%s\t%v\t%d\t%s\n", stage.Name, stage.Duration.Round(precision), stage.Tasks, units.FormatBytes(stage.SpilledBytes))
	}
	fmt.Fprintf(&text, "rows read: %d, rows written: %d, time: %v, workers: %d, memory for rows: %s, spilled: %s\n",
		stats.RowsRead, stats.RowsWritten, stats.Duration.Round(precision), stats.Workers,
		units.FormatBytes(stats.PeakMemory), units.FormatBytes(stats.SpilledBytes))
	_, _ = io.WriteString(out, aligned(text.String()))
}
