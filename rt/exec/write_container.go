package exec

import (
	"io"

	"github.com/pipec-dev/pipec/rt/sink"
)

// Container starts a file that is more than its rows one after another. The
// writer takes each encoded buffer whole and in order, and is closed only if the job succeeds.
type Container func(file io.Writer, workers, memory int) io.WriteCloser

// containers wraps the targets of one sink, of which one is open at a time.
type containers struct {
	start           Container
	workers, memory int
}

// newContainers takes their memory out of the share.
func newContainers(r *run, start Container) containers {
	if start == nil {
		return containers{}
	}
	const mostEach = 96 * mebibyte
	memory := min(r.limits.share/2/len(r.plan.writes), (r.limits.workers+1)*mostEach)
	r.space.Share.Give(-memory)
	return containers{start, r.limits.workers, memory}
}

func (c containers) around(file sink.Target) sink.Target {
	if c.start == nil {
		return file
	}
	counted := &contained{Target: file}
	counted.rows = c.start(writerFunc(func(p []byte) (int, error) {
		counted.size += int64(len(p))
		return file.Write(p)
	}), c.workers, c.memory)
	return counted
}

// contained is a target that is written through a Container.
type contained struct {
	sink.Target
	rows io.WriteCloser
	size int64 // of the file
}

func (c *contained) Write(p []byte) (int, error) { return c.rows.Write(p) }

func (c *contained) Prepare() error {
	if err := c.rows.Close(); err != nil {
		return err
	}
	return c.Target.Prepare()
}

// changeOf returns what publishes a target.
func changeOf(target sink.Target) sink.Change {
	if c, ok := target.(*contained); ok {
		return c.Target
	}
	return target
}
