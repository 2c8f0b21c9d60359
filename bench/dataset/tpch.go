package dataset

import (
	"context"
	"database/sql"
	"errors"

	"github.com/pipec-dev/pipec/bench/duck"
)

// The rest of TPC-H's tables.
var (
	Part = tpch("part", []Column{
		{"p_partkey", Int}, {"p_name", Text}, {"p_mfgr", Text}, {"p_brand", Text}, {"p_type", Text},
		{"p_size", Int}, {"p_container", Text}, {"p_retailprice", Money}, {"p_comment", Text},
	})
	Partsupp = tpch("partsupp", []Column{
		{"ps_partkey", Int}, {"ps_suppkey", Int}, {"ps_availqty", Int}, {"ps_supplycost", Money}, {"ps_comment", Text},
	})
	Supplier = tpch("supplier", []Column{
		{"s_suppkey", Int}, {"s_name", Text}, {"s_address", Text}, {"s_nationkey", Int},
		{"s_phone", Text}, {"s_acctbal", Money}, {"s_comment", Text},
	})
	Nation = tpch("nation", []Column{{"n_nationkey", Int}, {"n_name", Text}, {"n_regionkey", Int}, {"n_comment", Text}})
	Region = tpch("region", []Column{{"r_regionkey", Int}, {"r_name", Text}, {"r_comment", Text}})
)

// TPCHQuery returns the SQL of a query, and its reference answer: a header and rows, with "|" between fields.
// The answer is empty at a scale for which DuckDB has none.
func TPCHQuery(ctx context.Context, number int, scale float64) (text, answer string, err error) {
	db, err := duck.Open(duck.InMemory)
	if err != nil {
		return "", "", err
	}
	var found sql.NullString
	err = db.QueryRowContext(ctx, `SELECT rtrim(query, E'; \n'),
			(SELECT answer FROM tpch_answers() WHERE query_nr = $1 AND scale_factor = $2)
		FROM tpch_queries() WHERE query_nr = $1`, number, scale).Scan(&text, &found)
	return text, found.String, errors.Join(err, db.Close())
}
