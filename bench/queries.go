package main

import (
	"github.com/pipec-dev/pipec/bench/compare"
	"github.com/pipec-dev/pipec/bench/dataset"
)

var filter = query{
	pipe:   "filter",
	inputs: []dataset.Table{dataset.Events},
	sql:    `SELECT id3, v1 + v2 AS v, v3 FROM events WHERE id4 <= 50`,
	polars: `events.filter(col.id4 <= 50).select("id3", v=col.v1 + col.v2, v3=col.v3)`,
	result: unordered(text("id3"), exact("v"), float("v3")),
}

var groupFew = query{
	pipe:   "group_few",
	inputs: []dataset.Table{dataset.Events},
	sql:    `SELECT id1, id2, sum(v1) AS v1, avg(v3) AS v3 FROM events GROUP BY id1, id2`,
	polars: `events.group_by("id1", "id2").agg(col.v1.sum(), col.v3.mean())`,
	result: unordered(text("id1"), text("id2"), exact("v1"), floatAggregate("v3")),
}

var groupMany = query{
	pipe:   "group_many",
	inputs: []dataset.Table{dataset.Events},
	sql:    `SELECT id3, id6, sum(v1) AS v1, count(*) AS n FROM events GROUP BY id3, id6`,
	polars: `events.group_by("id3", "id6").agg(col.v1.sum(), n=pl.len())`,
	result: unordered(text("id3"), exact("id6"), exact("v1"), exact("n")),
}

var joinWide = query{
	pipe:   "join_wide",
	inputs: []dataset.Table{dataset.Lineitem, dataset.Orders, dataset.Customer},
	sql: `SELECT l_orderkey, l_linenumber, l_extendedprice, o_orderdate, o_comment, c_name
		FROM lineitem
		JOIN orders ON l_orderkey = o_orderkey
		JOIN customer ON o_custkey = c_custkey`,
	polars: `lineitem
		.join(orders, left_on="l_orderkey", right_on="o_orderkey")
		.join(customer, left_on="o_custkey", right_on="c_custkey")
		.select("l_orderkey", "l_linenumber", "l_extendedprice", "o_orderdate", "o_comment", "c_name")`,
	result: unordered(exact("l_orderkey"), exact("l_linenumber"), exact("l_extendedprice"),
		date("o_orderdate"), text("o_comment"), text("c_name")),
}

var sortRecords = query{
	pipe:   "sort",
	inputs: []dataset.Table{dataset.Records},
	sql:    `FROM records ORDER BY key`,
	polars: `records.sort("key")`,
	result: compare.Shape{
		Columns: []compare.Column{text("key"), exact("seq"), text("payload")},
		Order:   []compare.SortKey{{Name: "key"}},
	},
}

// Polars gives a product the larger of its operands' scales, so each cast asks for the exact scale first.
const polarsNetPrice = `(col.l_extendedprice.cast(pl.Decimal(38, 4)) * (Decimal(1) - col.l_discount))`

var tpchQ1 = query{
	pipe:   "q1_csv",
	inputs: []dataset.Table{dataset.Lineitem},
	sql: `SELECT l_returnflag, l_linestatus,
			sum(l_quantity) AS qty,
			sum(l_extendedprice) AS base,
			sum(l_extendedprice * (1 - l_discount)) AS net,
			sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS charge,
			count(*) AS n
		FROM lineitem
		WHERE l_shipdate <= DATE '1998-09-02'
		GROUP BY l_returnflag, l_linestatus
		ORDER BY l_returnflag, l_linestatus`,
	polars: `lineitem
		.filter(col.l_shipdate <= date(1998, 9, 2))
		.group_by("l_returnflag", "l_linestatus")
		.agg(
			qty=col.l_quantity.sum(),
			base=col.l_extendedprice.sum(),
			net=` + polarsNetPrice + `.sum(),
			charge=(` + polarsNetPrice + `.cast(pl.Decimal(38, 6)) * (Decimal(1) + col.l_tax)).sum(),
			n=pl.len())
		.sort("l_returnflag", "l_linestatus")`,
	result: compare.Shape{
		Columns: []compare.Column{text("l_returnflag"), text("l_linestatus"),
			exact("qty"), exact("base"), exact("net"), exact("charge"), exact("n")},
		Order: []compare.SortKey{{Name: "l_returnflag"}, {Name: "l_linestatus"}},
	},
}

var tpchQ3 = query{
	pipe:   "q3_csv",
	inputs: []dataset.Table{dataset.Customer, dataset.Orders, dataset.Lineitem},
	sql: `SELECT l_orderkey, o_orderdate, o_shippriority, sum(l_extendedprice * (1 - l_discount)) AS revenue
		FROM customer
		JOIN orders ON c_custkey = o_custkey
		JOIN lineitem ON l_orderkey = o_orderkey
		WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
		GROUP BY l_orderkey, o_orderdate, o_shippriority
		ORDER BY revenue DESC, o_orderdate
		LIMIT 10`,
	polars: `customer
		.filter(col.c_mktsegment == "BUILDING")
		.join(orders.filter(col.o_orderdate < date(1995, 3, 15)), left_on="c_custkey", right_on="o_custkey")
		.join(lineitem.filter(col.l_shipdate > date(1995, 3, 15)), left_on="o_orderkey", right_on="l_orderkey")
		.group_by(col.o_orderkey.alias("l_orderkey"), "o_orderdate", "o_shippriority")
		.agg(revenue=` + polarsNetPrice + `.sum())
		.sort("revenue", "o_orderdate", descending=[True, False])
		.head(10)`,
	result: compare.Shape{
		Columns: []compare.Column{exact("l_orderkey"), date("o_orderdate"), exact("o_shippriority"), exact("revenue")},
		Order:   []compare.SortKey{{Name: "revenue", Descending: true}, {Name: "o_orderdate"}},
	},
}

func unordered(columns ...compare.Column) compare.Shape { return compare.Shape{Columns: columns} }

func text(name string) compare.Column  { return compare.Column{Name: name, Kind: compare.Text} }
func date(name string) compare.Column  { return compare.Column{Name: name, Kind: compare.Date} }
func exact(name string) compare.Column { return compare.Column{Name: name, Kind: compare.Exact} }
func float(name string) compare.Column { return compare.Column{Name: name, Kind: compare.Float} }
func floatAggregate(name string) compare.Column {
	return compare.Column{Name: name, Kind: compare.FloatAggregate}
}
