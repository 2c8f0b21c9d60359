package check

import (
	"fmt"
	"strings"
	"testing"
)

func TestFloorDivision(t *testing.T) {
	for refused, stages := range map[bool][]string{
		true: {
			"set h = id // 2", "set h = id//2", "set h = id * 100 // total", "set h = 100 // id", "set h = (id + 1) // size * size",
			"where id // 2 == 0", "where id > o.id // (size - 1)", "set h = id // -2", "group by h = id // 10\n{ n = count() }",
			"group {\nh = sum(id) // count(),\nn = count()\n}", "window {\nh = id // max(id)\n}", "set h = len(note) // abs(id)",
		},
		false: {
			"set h = id // 2 of them", "set h = id // half", "set h = id // note", "set h = note // 2", "set h = id // 0-100",
			"set h = id // 2024-01-31", "where id > 2020 // 2021", "limit 10 // 100", "select id // total", "set h = id, // 2\ni = 1",
			"set h = id\n// 2", "set h = id // id or total", "set h = id //", "set h = id // (", "set h = id // 100%", "set h = id /// 2",
			"set h = id // " + strings.Repeat("(", 100_000),
		},
	} {
		for _, stage := range stages {
			_, err := File("job.pipe", []byte(shop+"param size int\no | "+stage+"\n| write log()"))
			if refused && strings.Count(fmt.Sprint(err), "does not divide") != 1 || !refused && err != nil {
				t.Errorf("%.80s: got %v", stage, err)
			}
		}
	}
}
