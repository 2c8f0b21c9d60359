package explain

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNothingIsDrawnOverABox(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, read := &Plan{}, map[int]bool{}
		for id := range rapid.IntRange(1, 30).Draw(t, "nodes") {
			n := Node{ID: id, Kind: rapid.SampledFrom([]string{"join", "project"}).Draw(t, "kind")}
			if id > 0 {
				n.Inputs = rapid.SliceOfN(rapid.IntRange(0, id-1), 0, 3).Draw(t, "inputs")
			}
			for _, input := range n.Inputs {
				read[input] = true
			}
			plan.Nodes = append(plan.Nodes, n)
		}
		for id := range plan.Nodes {
			if !read[id] {
				plan.Roots = append(plan.Roots, id)
			}
		}
		d := layOut(plan)
		places := slices.Clone(d.boxes)
		for _, e := range d.edges {
			input := d.boxes[plan.Nodes[e.reader].Inputs[e.input]]
			if input.level != d.boxes[e.reader].level+len(e.lanes)+1 {
				t.Fatalf("an edge of node %d skips a level", e.reader)
			}
			places = append(places, e.lanes...)
		}
		for i, a := range places {
			if a.x-a.width/2 < margin || a.x+a.width/2 > d.Width-margin || a.floor > d.Height-margin {
				t.Fatalf("%+v is outside %d by %d", a, d.Width, d.Height)
			}
			for _, b := range places[:i] {
				if a.y < b.floor && b.y < a.floor && max(a.x-b.x, b.x-a.x) < (a.width+b.width)/2 {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	})
}
