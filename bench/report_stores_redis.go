package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/bench/measure"
)

// What a pipec worker has in flight by default.
const (
	keysPerRequest   = 256
	requestsInFlight = 4
)

// redisConn is the least that a client can be: it sends a command, and waits for the reply.
type redisConn struct{ *bufio.ReadWriter }

// call is for commands whose reply is one value, without line ends.
func (c redisConn) call(words ...string) error {
	_, _ = fmt.Fprintf(c, "*%d\r\n", len(words)) // Flush reports errors
	for _, word := range words {
		_, _ = fmt.Fprintf(c, "$%d\r\n%s\r\n", len(word), word)
	}
	if err := c.Flush(); err != nil {
		return err
	}
	reply, err := c.ReadString('\n')
	if strings.HasPrefix(reply, "-") {
		return errors.New(reply)
	}
	if strings.HasPrefix(reply, "$") && reply != "$-1\r\n" {
		_, err = c.ReadString('\n')
	}
	return err
}

// loop times one call for each of count rows.
func (c redisConn) loop(count int, command func(row int) []string) trial {
	return func() (measure.Cost, error) {
		start := time.Now()
		for row := range count {
			if err := c.call(command(row)...); err != nil {
				return measure.Cost{}, err
			}
		}
		return measure.Cost{Elapsed: time.Since(start)}, nil
	}
}

// startRedis runs a server on a free loopback port.
func (h *harness) startRedis(ctx context.Context) (port string, c redisConn, stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", c, nil, err
	}
	port = strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	server := exec.CommandContext(ctx, "redis-server", "--port", port, "--bind", "127.0.0.1", "--save", "", "--dir", h.scratch)
	if err := errors.Join(free.Close(), server.Start()); err != nil {
		return "", c, nil, err
	}
	stop = func() { _, _ = server.Process.Kill(), server.Wait() }
	for range 500 {
		var conn net.Conn
		if conn, err = net.Dial("tcp", free.Addr().String()); err == nil {
			return port, redisConn{bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))}, stop, nil
		}
		time.Sleep(10 * time.Millisecond)
	}
	stop()
	return "", c, nil, err
}

func (h *harness) reportRedisStore(ctx context.Context, jobs storeJobs) error {
	keys, err := h.writeKeys(redisRows)
	if err != nil {
		return err
	}
	port, conn, stop, err := h.startRedis(ctx)
	if err != nil {
		return err
	}
	defer stop()
	rows, location := len(keys), "--location=redis://127.0.0.1:"+port
	// redis-benchmark draws its keys from those of this form, so every one is a hit.
	field := func(row int) string { return fmt.Sprintf("%012d", row) }
	benchmark := func(requests, pipeline int, command ...string) trial {
		return h.commandTrial(ctx, nil, slices.Concat([]string{
			"redis-benchmark", "--csv", "-h", "127.0.0.1", "-p", port, "-c", strconv.Itoa(runtime.NumCPU()),
			"-r", strconv.Itoa(rows), "-n", strconv.Itoa(max(requests, 1)), "-P", strconv.Itoa(pipeline),
		}, command)...)
	}
	costs, err := h.inTurn(
		h.commandTrial(ctx, func() error { return conn.call("FLUSHALL") }, jobs.put, location),
		conn.loop(rows, func(row int) []string { return []string{"HSETNX", "plain", field(row), strconv.Itoa(row)} }),
		h.commandTrial(ctx, nil, jobs.lookup, location),
		conn.loop(rows, func(row int) []string { return []string{"HGET", "plain", field(row)} }),
		benchmark(rows/keysPerRequest, requestsInFlight, append([]string{"HMGET", "plain"}, slices.Repeat([]string{"__rand_int__"}, keysPerRequest)...)...),
		benchmark(rows, keysPerRequest*requestsInFlight, "HGET", "plain", "__rand_int__"),
	)
	if err != nil {
		return err
	}
	line := func(name string, ours, theirs measure.Cost) []string {
		return []string{name, costCell(ours), fmt.Sprintf("%.2f", theirs.Elapsed.Seconds()), ratioCell(theirs.Elapsed, ours.Elapsed)}
	}
	table{
		{fmt.Sprintf("%d random keys", rows), "pipec", "the other", "speed-up"},
		line("put_if_absent, against a Go loop of HSETNX", costs[0], costs[1]),
		line("lookup, against a Go loop of HGET", costs[2], costs[3]),
		line("lookup, against redis-benchmark with the same HMGETs", costs[2], costs[4]),
		line("lookup, against redis-benchmark with pipelined HGETs", costs[2], costs[5]),
	}.print("Redis on loopback. " + h.costLegend())
	return h.checkLookups(rows)
}
