//go:build linux

// Package loopback runs a standalone Spark cluster on 127.0.0.1, for tests and benchmarks.
package loopback

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Launcher is the program that has to be on the PATH.
const Launcher = "spark-class"

// settings keep applications on loopback, and make workers on one host fetch
// each other's shuffle files as if they were on two.
const settings = `spark.driver.host 127.0.0.1
spark.driver.bindAddress 127.0.0.1
spark.ui.enabled false
spark.shuffle.readHostLocalDisk false
`

// hosts are two names of 127.0.0.1. Spark starts a second attempt at a slow task only on another host.
var hosts = []string{"127.0.0.1", "localhost"}

const daemonOptions = "-Dspark.master.rest.enabled=false -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

// Cluster is a master and its workers.
type Cluster struct {
	// Master is the URL to submit to.
	Master string
	// Env holds the variables that spark-submit needs.
	Env     []string
	Workers []*Daemon
	master  *Daemon
	dir     string
}

// Daemon is a master, or a worker with its executors.
type Daemon struct {
	// Dir holds its log, and all that its executors write.
	Dir   string
	cmd   *exec.Cmd
	ended chan struct{}
}

// Start returns a cluster once its workers, of one core each, have registered.
// It keeps its files in dir, and adds env to the environment of its processes.
func Start(ctx context.Context, dir string, workers int, env ...string) (*Cluster, error) {
	launcher, err := exec.LookPath(Launcher)
	if err != nil {
		return nil, err
	}
	c := &Cluster{dir: dir, Env: append([]string{"SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=127.0.0.1", "SPARK_CONF_DIR=" + dir}, env...)}
	// A pyspark package belongs to the Python beside it, which need not be the first on the PATH.
	python := filepath.Join(filepath.Dir(launcher), "python3")
	if found, _ := filepath.Glob(filepath.Join(launcher, "../../lib/python3.*/site-packages/pyspark")); len(found) > 0 {
		// A home without pyspark.zip, which every Python would compile afresh, leaves them the installed package.
		c.Env = append(c.Env, "PYSPARK_PYTHON="+python, "SPARK_HOME="+filepath.Join(dir, "home"))
		err = os.Mkdir(filepath.Join(dir, "home"), 0o700)
		for _, name := range []string{"bin", "jars"} {
			err = errors.Join(err, os.Symlink(filepath.Join(found[0], name), filepath.Join(dir, "home", name)))
		}
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "spark-defaults.conf"), []byte(settings), 0o600)); err != nil {
		return nil, err
	}
	if c.master, err = c.launch("master.Master", hosts[0]); err != nil {
		return nil, err
	}
	if c.Master, err = c.master.await(ctx, `Starting Spark master at (spark://\S+)\n`); err == nil {
		err = c.AddWorkers(ctx, workers)
	}
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// AddWorkers starts more workers, and waits until they have registered.
func (c *Cluster) AddWorkers(ctx context.Context, count int) error {
	for range count {
		worker, err := c.launch("worker.Worker", hosts[min(len(c.Workers), 1)], "--cores", "1", "--memory", "8g", c.Master)
		if err != nil {
			return err
		}
		c.Workers = append(c.Workers, worker)
	}
	for _, worker := range c.Workers[len(c.Workers)-count:] {
		if _, err := worker.await(ctx, `(Successfully registered) with master`); err != nil {
			return err
		}
	}
	return nil
}

// Stop ends every process and removes its files.
func (c *Cluster) Stop() error {
	var failures []error
	for _, d := range append(c.Workers, c.master) {
		failures = append(failures, d.Kill())
	}
	return errors.Join(failures...)
}

func (c *Cluster) launch(class, host string, args ...string) (*Daemon, error) {
	dir, err := os.MkdirTemp(c.dir, strings.Split(class, ".")[0])
	if err != nil {
		return nil, err
	}
	d := &Daemon{Dir: dir, ended: make(chan struct{})}
	log, err := os.Create(d.log())
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	d.cmd = exec.Command(Launcher, append([]string{"org.apache.spark.deploy." + class, "--host", host, "--port", "0", "--webui-port", "0"}, args...)...)
	d.cmd.Env = slices.Concat(os.Environ(), c.Env, []string{
		"SPARK_CONF_DIR=", // it would be on the executors' class path, which keeps them from sharing loaded classes
		"SPARK_LOCAL_HOSTNAME=" + host, "SPARK_DAEMON_JAVA_OPTS=" + daemonOptions, "SPARK_WORKER_DIR=" + filepath.Join(dir, "work"), "SPARK_LOCAL_DIRS=" + filepath.Join(dir, "local"),
	})
	d.cmd.Dir, d.cmd.Stdout, d.cmd.Stderr = dir, log, log
	d.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	if err := d.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = d.cmd.Wait()
		close(d.ended)
	}()
	return d, nil
}

func (d *Daemon) log() string { return filepath.Join(d.Dir, "log") }

// await returns the first group of a pattern, once the log matches it.
func (d *Daemon) await(ctx context.Context, pattern string) (string, error) {
	wanted := regexp.MustCompile(pattern)
	for {
		text, _ := os.ReadFile(d.log())
		if match := wanted.FindSubmatch(text); match != nil {
			return string(match[1]), nil
		}
		select {
		case <-d.ended:
			text, _ = os.ReadFile(d.log())
			return "", fmt.Errorf("%s ended:\n%s", d.cmd, text)
		case <-ctx.Done():
			return "", fmt.Errorf("%s: %w\n%s", d.cmd, context.Cause(ctx), text)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Kill is the loss of a machine: its processes end with no warning, and its files go.
func (d *Daemon) Kill() error {
	select {
	case <-d.ended:
	default:
		if err := syscall.Kill(-d.cmd.Process.Pid, syscall.SIGKILL); err != nil {
			return err
		}
		<-d.ended
	}
	// An executor may outlive its worker by a moment, and add a file.
	err := os.RemoveAll(d.Dir)
	for tries := 0; err != nil && tries < 20; tries++ {
		time.Sleep(50 * time.Millisecond)
		err = os.RemoveAll(d.Dir)
	}
	return err
}
