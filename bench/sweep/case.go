// Package sweep holds many small jobs that between them use every part of pipec, each with the same in DuckDB's SQL.
package sweep

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/bench/compare"
	"github.com/pipec-dev/pipec/bench/dataset"
)

// A Case is one job. Both of its texts name tables of dataset.Sweep.
type Case struct {
	Name string
	SQL  string
	// Suffix ends the name of the output, and so says its format. It is "/" for partition folders.
	Suffix string
	// CopyOptions are DuckDB's options for writing.
	CopyOptions string
	Order       []compare.SortKey
	// Approximate is whether floats may differ in their last digits.
	Approximate bool
	// Library names the library that does most of the work, if one does.
	Library string

	declarations, pipeline, sinkOptions string
}

func job(name, pipeline, sql string) Case {
	return Case{Name: name, pipeline: pipeline, SQL: sql, Suffix: ".csv"}
}

// copied is the case that writes a table as it reads it.
func copied(name, table string) Case { return job(name, table, "FROM "+table) }

// each is the case that computes values from each row of a table. The rest of its arguments are pairs: an expression,
// then the same in SQL, or "" if that is spelled alike.
func each(name, table string, pairs ...string) Case {
	return computed(name, table+" | select %s", "SELECT %s FROM "+table, pairs)
}

// grouped is like each, for aggregates over the rows with one key.
func grouped(name, table, key string, pairs ...string) Case {
	return computed(name, table+" | group by "+key+" { %s }", "SELECT "+key+", %s FROM "+table+" GROUP BY ALL", pairs)
}

func computed(name, pipeline, sql string, pairs []string) Case {
	var ours, theirs []string
	for pair := range slices.Chunk(pairs, 2) {
		column := fmt.Sprintf("r%d", len(ours)+1)
		ours, theirs = append(ours, column+" = "+pair[0]), append(theirs, cmp.Or(pair[1], pair[0])+" AS "+column)
	}
	return job(name, fmt.Sprintf(pipeline, strings.Join(ours, ", ")), fmt.Sprintf(sql, strings.Join(theirs, ", ")))
}

// sorted is the case that sorts a table by keys on which only equal rows tie.
func sorted(name, table, keys string) Case {
	return job(name, table+" | sort by "+keys, "FROM "+table+" ORDER BY "+keys).inOrder(keys)
}

func (c Case) inOrder(keys string) Case {
	for key := range strings.SplitSeq(keys, ", ") {
		name, descending := strings.CutSuffix(key, " desc")
		c.Order = append(c.Order, compare.SortKey{Name: name, Descending: descending})
	}
	return c
}

func (c Case) approximate() Case {
	c.Approximate = true
	return c
}

func (c Case) boundBy(library string) Case {
	c.Library = library
	return c
}

func (c Case) declaring(declarations string) Case {
	c.declarations = declarations + "\n"
	return c
}

func (c Case) to(suffix string) Case {
	c.Suffix = suffix
	return c
}

func (c Case) writtenWith(pipec, duckDB string) Case {
	c.sinkOptions, c.CopyOptions = pipec, duckDB
	return c
}

var word = regexp.MustCompile(`\w+`)

// Sources lists the tables that the case reads.
func (c Case) Sources() []dataset.Source {
	words := word.FindAllString(c.pipeline, -1)
	return slices.DeleteFunc(slices.Clone(dataset.Sweep), func(s dataset.Source) bool { return !slices.Contains(words, s.Name) })
}

// Pipe is the text of the job, which writes to the given path.
func (c Case) Pipe(output string) string {
	text := c.declarations
	for _, source := range c.Sources() {
		text += source.Declaration() + "\n"
	}
	sink := cmp.Or(map[string]string{".jsonl": "jsonl", ".parquet": "parquet", ".txt": "lines"}[c.Suffix], "csv")
	return text + fmt.Sprintf("\n%s\n  | write %s(%q%s)\n", c.pipeline, sink, output, c.sinkOptions)
}
