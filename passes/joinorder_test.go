package passes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/passes"
)

const shop = `
source items = csv("items.csv") { item_order int, price int }
source orders = csv("orders.csv") { order int, buyer int, comment string }
source customers = csv("customers.csv") { customer int, name string, segment int }
`

// shopData has four items to an order and ten orders to a customer.
func shopData(customers int) tables {
	return tables{
		"items":     {40 * customers, map[string]func(int) int{"item_order": func(row int) int { return row / 4 }}},
		"orders":    {10 * customers, map[string]func(int) int{"buyer": func(row int) int { return row * 7919 % customers }}},
		"customers": {customers, map[string]func(int) int{"segment": func(row int) int { return row % 5 }}},
	}
}

func shopPlan(t *testing.T, pipeline string, data passes.Data) *ir.Plan {
	t.Helper()
	return optimised(t, shop+pipeline+" | write log()", passes.Options{Data: data})
}

var shopOrders = []string{
	"items | join orders on item_order == order | join customers on buyer == customer",
	"orders | join items on item_order == order | join customers on buyer == customer",
	"orders | join customers on buyer == customer | join items on item_order == order",
	"customers | join orders on buyer == customer | join items on order == item_order",
	"items | cross join customers | join orders on item_order == order and buyer == customer",
	"customers | cross join items | join orders on buyer == customer and item_order == order",
	"customers | cross join orders | cross join items | where buyer == customer and item_order == order",
}

func TestWrittenOrderDoesNotMatter(t *testing.T) {
	const want = "[items; [orders; customers] join on buyer == customer] join on item_order == order"
	var first string
	for _, joins := range shopOrders {
		plan := shopPlan(t, joins+" | select item_order, price, comment, name", shopData(100_000))
		if first == "" {
			first = ir.Format(plan)
		}
		if got := outline(plan.Roots[0]); got != want || ir.Format(plan) != first {
			t.Errorf("%s gives\n%s", joins, ir.Format(plan))
		}
	}
}

func TestJoinOrder(t *testing.T) {
	const written = "[[items; orders] join on item_order == order; customers] join on buyer == customer"
	const first, second = "items | join orders on item_order == order", " | join customers on buyer == customer"
	data := shopData(100_000)
	for _, c := range []struct {
		name, pipeline string
		data           passes.Data
		want           string
	}{
		{"selective filter first", first + second + " | where price == 7", data,
			"[customers; [orders; items | where price == 7] join on order == item_order] join on customer == buyer"},
		{"through a renaming", first + " | select who = buyer, price | join customers on who == customer | select price", data,
			"[items; [orders; customers] join on buyer == customer] join on item_order == order"},
		{"no data", first + second, nil, written},
		{"no data, no cross join", shopOrders[4], nil, written},
		{"build hint", first + " with (build: right)" + second, data, written},
		{"strategy hint", first + second + " with (strategy: hash)", data, written},
		{"name", first + ` with (name: "first")` + second, data, written},
		{"shared", "pipe p = " + first + "\np" + second + ` | write csv("x.csv")` + "\np", data, written},
		{"can fail", first + second + " + 0", data, written + " + 0"},
		{"outer", first + " | left join customers on buyer == customer", data, strings.Replace(written, "] join on buyer", "] left join on buyer", 1)},
	} {
		if got := outline(shopPlan(t, c.pipeline, c.data).Roots[0]); got != c.want {
			t.Errorf("%s\n got: %s\nwant: %s", c.name, got, c.want)
		}
	}
}

func TestManyInputsNeedNoCrossJoin(t *testing.T) {
	for _, inputs := range []int{10, 25} {
		text, data, joins, conds := "", tables{}, "s0", []string{}
		for i := range inputs {
			text += fmt.Sprintf("source s%d = csv(\"%[1]d.csv\") { in%[1]d int, out%[1]d int }\n", i)
			data[fmt.Sprint("s", i)] = table{rows: 10 + i*i*37%1000}
			if i > 0 {
				joins += fmt.Sprint(" | cross join s", inputs-i)
				conds = append(conds, fmt.Sprintf("out%d == in%d", (i-1)*7%inputs, i*7%inputs))
			}
		}
		for _, data := range []passes.Data{data, nil} {
			plan := optimised(t, text+joins+" | where "+strings.Join(conds, " and ")+" | write log()", passes.Options{Data: data})
			for _, join := range nodesOf[*ir.Join](plan) {
				if len(join.Keys) != 1 {
					t.Errorf("%d inputs: %s", inputs, ir.Describe(join))
				}
			}
		}
	}
}
