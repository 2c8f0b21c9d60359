package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/bench/compare"
	"github.com/pipec-dev/pipec/bench/dataset"
	"github.com/pipec-dev/pipec/bench/duck"
)

func init() {
	commands["tpch"] = reportTPCH
	jobsOf["tpch"] = tpchJobs
}

func reportTPCH(ctx context.Context, h *harness) error {
	var jobs []job
	for _, j := range h.jobs {
		j, err := h.withTPCHAnswer(ctx, j)
		if err != nil {
			return err
		}
		jobs = append(jobs, j)
	}
	return reportSuite(ctx, h, jobs)
}

// withTPCHAnswer completes one of tpchJobs with the SQL and the answer that come with DuckDB.
func (h *harness) withTPCHAnswer(ctx context.Context, j job) (job, error) {
	var number int
	if _, err := fmt.Sscanf(j.name, "q%d", &number); err != nil {
		return j, err
	}
	text, answer, err := dataset.TPCHQuery(ctx, number, h.scale)
	if err != nil {
		return j, err
	}
	var names, quoted []string
	for _, column := range j.result.Columns {
		names, quoted = append(names, column.Name), append(quoted, duck.Name(column.Name))
	}
	j.sql = fmt.Sprintf("FROM (%s) result(%s)", text, strings.Join(quoted, ", "))
	if answer == "" {
		return j, nil
	}
	rows := [][]string{names}
	for _, line := range strings.Split(strings.TrimSuffix(answer, "\n"), "\n")[1:] {
		rows = append(rows, strings.Split(strings.ReplaceAll(line, "NULL", ""), "|"))
	}
	j.answer = filepath.Join(h.scratch, j.name+".csv")
	file, err := os.Create(j.answer)
	if err != nil {
		return j, err
	}
	return j, errors.Join(csv.NewWriter(file).WriteAll(rows), file.Close())
}

// tpchJobs are the queries q1 to q22, still without their SQL.
var tpchJobs = func() []job {
	l, o, c, p, ps := dataset.Lineitem, dataset.Orders, dataset.Customer, dataset.Part, dataset.Partsupp
	s, n, r := dataset.Supplier, dataset.Nation, dataset.Region
	var jobs []job
	add := func(result compare.Shape, inputs ...dataset.Table) {
		name := fmt.Sprint("q", len(jobs)+1)
		jobs = append(jobs, job{name: name, query: query{pipe: "tpch/" + name, inputs: inputs, result: result}})
	}
	add(ordered("l_returnflag, l_linestatus", text("l_returnflag"), text("l_linestatus"),
		exact("sum_qty"), exact("sum_base_price"), exact("sum_disc_price"), exact("sum_charge"),
		floatAggregate("avg_qty"), floatAggregate("avg_price"), floatAggregate("avg_disc"), exact("count_order")), l)
	add(ordered("s_acctbal desc, n_name, s_name, p_partkey", exact("s_acctbal"), text("s_name"), text("n_name"),
		exact("p_partkey"), text("p_mfgr"), text("s_address"), text("s_phone"), text("s_comment")), p, ps, s, n, r)
	add(ordered("revenue desc, o_orderdate", exact("l_orderkey"), exact("revenue"), date("o_orderdate"), exact("o_shippriority")), c, o, l)
	add(ordered("o_orderpriority", text("o_orderpriority"), exact("order_count")), o, l)
	add(ordered("revenue desc", text("n_name"), exact("revenue")), c, o, l, s, n, r)
	add(unordered(exact("revenue")), l)
	add(ordered("supp_nation, cust_nation, l_year", text("supp_nation"), text("cust_nation"), exact("l_year"), exact("revenue")), s, l, o, c, n)
	add(ordered("o_year", exact("o_year"), floatAggregate("mkt_share")), p, s, l, o, c, n, r)
	add(ordered("nation, o_year desc", text("nation"), exact("o_year"), exact("sum_profit")), p, s, l, ps, o, n)
	add(ordered("revenue desc", exact("c_custkey"), text("c_name"), exact("revenue"), exact("c_acctbal"),
		text("n_name"), text("c_address"), text("c_phone"), text("c_comment")), c, o, l, n)
	add(ordered("value desc", exact("ps_partkey"), exact("value")), ps, s, n)
	add(ordered("l_shipmode", text("l_shipmode"), exact("high_line_count"), exact("low_line_count")), o, l)
	add(ordered("custdist desc, c_count desc", exact("c_count"), exact("custdist")), c, o)
	add(unordered(floatAggregate("promo_revenue")), l, p)
	add(ordered("s_suppkey", exact("s_suppkey"), text("s_name"), text("s_address"), text("s_phone"), exact("total_revenue")), s, l)
	add(ordered("supplier_cnt desc, p_brand, p_type, p_size", text("p_brand"), text("p_type"), exact("p_size"), exact("supplier_cnt")), ps, p, s)
	add(unordered(floatAggregate("avg_yearly")), l, p)
	add(ordered("o_totalprice desc, o_orderdate", text("c_name"), exact("c_custkey"), exact("o_orderkey"),
		date("o_orderdate"), exact("o_totalprice"), exact("quantity")), c, o, l)
	add(unordered(exact("revenue")), l, p)
	add(ordered("s_name", text("s_name"), text("s_address")), s, n, ps, p, l)
	add(ordered("numwait desc, s_name", text("s_name"), exact("numwait")), s, l, o, n)
	add(ordered("cntrycode", text("cntrycode"), exact("numcust"), exact("totacctbal")), c, o)
	return jobs
}()

// ordered is a result that is sorted by keys such as "a desc, b".
func ordered(keys string, columns ...compare.Column) compare.Shape {
	shape := unordered(columns...)
	for key := range strings.SplitSeq(keys, ", ") {
		name, descending := strings.CutSuffix(key, " desc")
		shape.Order = append(shape.Order, compare.SortKey{Name: name, Descending: descending})
	}
	return shape
}
