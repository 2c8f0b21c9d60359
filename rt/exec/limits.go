package exec

import (
	"context"
	"fmt"

	"github.com/pipec-dev/pipec/rt/mem"
)

const mebibyte = 1 << 20

const (
	minTask  = 4 * mebibyte
	minPort  = mebibyte
	maxTask  = 256 * mebibyte
	maxPort  = 128 * mebibyte
	fairTask = 8 * mebibyte // less than this and fewer workers do better
	fairPort = 2 * mebibyte
)

// limits divides a run's memory. At any moment the run holds at most the share,
// and for each worker one task and the ports that its stage reaches.
type limits struct {
	workers int
	total   int
	share   int // rows kept between stages, and join tables
	task    int // a source's reader, or the tables and buffers of one partition
	port    int // a worker's end of one input

	batch    int // bytes of rows that are gathered before they pass on
	taskSize int // bytes of partitions that are worth a task
	sortSize int // bytes of a sort that make a task
	longRow  int // bytes from which a row strains a port

	pool    *mem.Pool
	shared  *mem.Share
	budget  *mem.Budget // from which claimed bytes came, if from any
	claimed int64
}

// claimMemory sets memory aside for a run, until release.
func claimMemory(ctx context.Context, config Config, ports int) (limits, error) {
	least := leastMemory(config, ports)
	if config.Budget != nil && config.Budget.Total() < least {
		return limits{}, fmt.Errorf("a budget of %.0fMiB is too small: this job needs at least %dMiB",
			float64(config.Budget.Total())/mebibyte, least/mebibyte)
	}
	if config.Memory < least && (config.Budget == nil || config.Memory != 0) {
		return limits{}, fmt.Errorf("a memory limit of %.0fMiB is too small: this job needs at least --memory %dMiB",
			float64(config.Memory)/mebibyte, least/mebibyte)
	}
	if config.Budget != nil {
		var err error
		if config.Memory, err = config.Budget.Claim(ctx, least, config.Memory); err != nil {
			return limits{}, err
		}
	}
	l := divideMemory(config, ports)
	l.budget, l.claimed = config.Budget, config.Memory
	// Readers and sinks take their buffers from the Go heap rather than the pool.
	l.pool, l.shared = mem.NewPool(l.total-l.workers*(minTask+min(l.port, maxParked))), mem.NewShare(l.share)
	return l, nil
}

func (l limits) release() {
	l.pool.Close()
	if l.budget != nil {
		l.budget.Release(l.claimed)
	}
}

// widestStage is the most ports that keep rows in any one stage.
func (p *Plan) widestStage() int {
	widest := 1
	for _, n := range p.nodes {
		widest = max(widest, width(n, map[*node]int{}))
	}
	return widest
}

// width counts a join's input as the wider of keeping its rows and passing them on.
func width(n *node, counted map[*node]int) (ports int) {
	for _, in := range n.targets {
		_, isJoin := in.node.op.(*Join)
		if counted[in.node]++; !isJoin && !in.passes {
			ports++
		} else if counted[in.node] > 1 {
			ports += 2 // both sides keep their rows
		} else {
			ports += max(width(in.node, counted), 1)
		}
	}
	return ports
}

func usable(memory, overhead int64) int { return int(memory - memory/32 - overhead) }

// leastMemory is the lowest limit, in whole mebibytes, under which one worker can run.
func leastMemory(config Config, ports int) int64 {
	needed := int64(mebibyte)
	for usable(needed, config.Overhead) < (minTask+ports*minPort)*4/3 {
		needed += mebibyte
	}
	return needed
}

func divideMemory(config Config, ports int) limits {
	least := minTask + ports*minPort
	l := limits{total: usable(config.Memory, config.Overhead), batch: 16 << 10, taskSize: 512 << 10, sortSize: 4 * mebibyte}
	l.workers = max(min(config.Workers, l.total/2/(fairTask+ports*fairPort)), 1)
	spare := max(l.total/2/l.workers-least, 0) / (ports + 2)
	l.task, l.port = min(minTask+2*spare, maxTask), min(minPort+spare, maxPort)
	l.share = l.total - l.workers*(l.task+ports*l.port)
	l.longRow = l.port / 4
	if config.Starve {
		l.workers, l.share, l.task, l.port, l.batch, l.taskSize, l.sortSize = config.Workers, 0, 8<<10, 2<<10, 256, 1<<10, 1<<10
	}
	return l
}
