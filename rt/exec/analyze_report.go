package exec

import (
	"slices"
	"sync"

	"github.com/pipec-dev/pipec/rt"
)

// Analysis measures a job by the nodes of the compiler's plan, which it knows by
// number. Only a job that is generated for pipec explain --analyze has one.
type Analysis struct {
	nodes []NodeReport
	// owners holds the node for which each operator was added.
	owners map[*node]int

	mu       sync.Mutex
	counters [][]int64 // of each worker of each stage
}

// Report is what Plan.Analyze has measured.
type Report struct {
	Stats rt.Stats
	Nodes []NodeReport
}

// NodeReport is what one node of the compiler's plan did.
type NodeReport struct {
	// Rows counts those that it gave or, for a sink, took.
	Rows int64
	// Stages are those that it ran. Each includes the nodes that are fused after it.
	Stages []StageReport
}

// StageReport is a stage, and the nodes that kept its rows.
type StageReport struct {
	rt.StageStats
	Fills []int
}

// Measure starts the analysis of a plan with the given number of nodes.
func (p *Plan) Measure(nodes int) *Analysis {
	p.analysis = &Analysis{nodes: make([]NodeReport, nodes), owners: map[*node]int{}}
	return p.analysis
}

// Claim says that the operators added since the last call are for the given node.
func (p *Plan) Claim(number int) {
	owners := p.analysis.owners
	for _, n := range p.nodes[len(owners):] {
		owners[n] = number
	}
}

// Counters returns a worker's count of rows for each node, which it keeps in a slot of Local.
func (a *Analysis) Counters(w *Worker, slot int) []int64 {
	const cacheLine = 16 // in counters; keeps those of two workers apart
	counters := Local[[]int64](w, slot)
	if *counters == nil {
		*counters = make([]int64, len(a.nodes), len(a.nodes)+cacheLine)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.counters = append(a.counters, *counters)
	}
	return *counters
}

func (a *Analysis) addStage(s *stage, stats rt.StageStats) {
	owner, owned := a.owners[s.run.current]
	if !owned {
		return
	}
	stage := StageReport{StageStats: stats}
	for _, in := range s.reached {
		switch in.node.op.(type) {
		case witness, *OrderCheck, *Write:
		default:
			if keeper, ok := a.owners[in.node]; ok && !in.passes && keeper != owner && !slices.Contains(stage.Fills, keeper) {
				stage.Fills = append(stage.Fills, keeper)
			}
		}
	}
	a.nodes[owner].Stages = append(a.nodes[owner].Stages, stage)
}

func (a *Analysis) report(stats rt.Stats) Report {
	for _, counters := range a.counters {
		for number, rows := range counters {
			a.nodes[number].Rows += rows
		}
	}
	return Report{Stats: stats, Nodes: a.nodes}
}
