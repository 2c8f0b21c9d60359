package dataset

import "strings"

// AsParquet is the same rows in a Parquet file, as DuckDB writes one by default.
func (t Table) AsParquet() Table {
	return t.variant(strings.TrimSuffix(t.File, ".csv")+".parquet", t.query)
}

// IsParquet reports whether the table's file is Parquet.
func (t Table) IsParquet() bool { return strings.HasSuffix(t.File, ".parquet") }
