// Sparkcosts stands in for a job under pipec's Spark driver. Its tasks only make
// and swallow blocks, so what it times is Spark's and the driver's. It prints a
// line for each figure: its name, a tab and its value.
package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"time"
)

const headerSize, dataChannel = 32, 1

// work is what a task writes: so many blocks to each partition.
type work struct{ Stage, Partitions, Blocks, Size uint32 }

func main() {
	if os.Args[1] == "task" {
		runTask()
		return
	}
	slots, err := strconv.Atoi(os.Args[2])
	check(err)
	(&coordinator{replies: bufio.NewReader(os.Stdin), slots: slots}).measure()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func runTask() {
	var w work
	check(binary.Read(os.Stdin, binary.LittleEndian, &w))
	_, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{os.Stdin}, make([]byte, 1<<20))
	check(err)
	out, body := bufio.NewWriter(os.Stdout), make([]byte, w.Size)
	write := func(channel, partition uint32, body []byte) {
		check(binary.Write(out, binary.LittleEndian, [headerSize / 4]uint32{uint32(len(body)), channel, partition, w.Stage}))
		_, err := out.Write(body)
		check(err)
	}
	for i := range w.Blocks * w.Partitions {
		write(dataChannel, i%w.Partitions, body)
	}
	write(0, 0, nil)
	check(out.Flush())
}

type coordinator struct {
	replies *bufio.Reader
	slots   int
	stages  uint32
}

func (c *coordinator) measure() {
	const stages, maps, reduces, mebibytes = 10, 64, 256, 2048
	show := func(name string, value float64) { fmt.Fprintf(os.Stderr, "%s\t%.3g\n", name, value) }
	slots := float64(c.slots)
	c.shuffle(maps, work{Partitions: 16, Blocks: 1, Size: 1 << 16}) // warms the JVMs up

	start := time.Now()
	for range stages {
		c.run(c.slots, work{Partitions: 1}, false)
	}
	show("a stage of one wave of empty tasks, ms", time.Since(start).Seconds()*1e3/stages)

	before := driverCPU()
	empty := c.shuffle(maps, work{Partitions: reduces})
	show("a task, ms of one slot", empty*slots*1e3/(maps+reduces))
	show("a task, ms of the driver's CPU", (driverCPU()-before)*1e3/(maps+reduces))
	small := c.shuffle(maps, work{Partitions: reduces, Blocks: 1, Size: 1 << 10})
	show("a block of 1 KiB between two tasks, ms of one slot", (small-empty)*slots*1e3/(maps*reduces))
	large := c.shuffle(4, work{Partitions: 4, Blocks: mebibytes / 16, Size: 1 << 20})
	show("shuffling blocks of 1 MiB, MiB/s for each slot", mebibytes/large/slots)
}

// shuffle returns the seconds that tasks take to write blocks, and a task for each partition to read them.
func (c *coordinator) shuffle(tasks int, w work) float64 {
	start := time.Now()
	c.run(tasks, w, false)
	c.run(int(w.Partitions), work{Partitions: w.Partitions}, true)
	return time.Since(start).Seconds()
}

func (c *coordinator) run(tasks int, w work, readsLast bool) {
	c.stages++
	w.Stage = c.stages
	input, err := binary.Append(nil, binary.LittleEndian, w)
	check(err)
	task, err := json.Marshal(map[string][]byte{"input": input})
	check(err)
	shuffled := ""
	if readsLast {
		shuffled = fmt.Sprintf(`{"stage": %d, "channel": %d}`, w.Stage-1, dataChannel)
	}
	fmt.Printf(`{"run": {"stage": %d, "name": "costs", "partitions": %d, "common": "", "tasks": [%s], "shuffled": [%s]}}`+"\n",
		w.Stage, w.Partitions, strings.Repeat(","+string(task), tasks)[1:], shuffled)
	for {
		line, err := c.replies.ReadBytes('\n')
		check(err)
		var reply struct {
			Blocks int
			Done   bool
			Error  string
		}
		check(json.Unmarshal(line, &reply))
		if reply.Error != "" {
			log.Fatal(reply.Error)
		}
		if reply.Done {
			return
		}
		_, err = c.replies.Discard(reply.Blocks * headerSize)
		check(err)
	}
}

// driverCPU returns the seconds used so far by the Python that started this process, and by the JVM that started that.
func driverCPU() (seconds float64) {
	const parent, user, system, ticksPerSecond = 1, 11, 12, 100
	pid := strconv.Itoa(os.Getppid())
	for range 2 {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		check(err)
		_, after, _ := strings.Cut(string(stat), ") ")
		fields := strings.Fields(after)
		for _, field := range []int{user, system} {
			ticks, err := strconv.Atoi(fields[field])
			check(err)
			seconds += float64(ticks) / ticksPerSecond
		}
		pid = fields[parent]
	}
	return seconds
}
