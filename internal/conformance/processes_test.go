package conformance

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/pipec-dev/pipec/internal/jobtest"
)

func TestEachTaskRunsInAProcessOfItsOwn(t *testing.T) {
	t.Parallel()
	job := jobtest.Build(t, `
source sales = csv("sales") { item int, amount decimal(9, 2), note string }
source items = csv("items") { id int, name string }
sales
  | left join items on item == id
  | group by name { n = count(), total = sum(amount), last_note = max(note) }
  | sort by n desc, name
  | write csv("out/totals.csv")`)

	random := rand.New(rand.NewPCG(1, 1))
	var sales, items []string
	for range 20_000 {
		// Line breaks in quotes show whether splits fall between records.
		sales = append(sales, fmt.Sprintf("%d,%d.50,\"a\n%d\"", random.IntN(5000), random.IntN(100), random.IntN(100)))
	}
	for id := range 4500 {
		items = append(items, fmt.Sprintf("%d,item %d", id, id))
	}
	files := jobtest.Files{}
	addTable(files, "sales", "item,amount,note", sales, 2500)
	addTable(files, "items", "id,name", items, len(items))
	dir := jobtest.Folder(t, files)

	normal, _ := ways[0].run(t, job, dir)
	if len(normal["totals"]) < 4000 {
		t.Fatalf("the normal run gives only %d lines", len(normal["totals"]))
	}
	log := inProcesses.check(t, job, dir, map[string]answer{"totals": {lines: normal["totals"], ordered: true}})
	// The two scans read splits. The join, the group and the sort each have a third task that reads pages.
	if got := regexp.MustCompile(`task 2: [1-9]\d* pages in`).FindAllString(log, -1); len(got) != 3 {
		t.Errorf("%d stages passed pages to three processes, want 3:\n%s", len(got), log)
	}
}
