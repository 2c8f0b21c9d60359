package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// sqlServer is a database with its default settings, on a loopback port of its own.
type sqlServer struct {
	url string
	// client, followed by a statement, runs it.
	client []string
	stop   func()
}

func freeSQLPort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

func (s sqlServer) command(statement string) []string {
	return append(slices.Clone(s.client), statement)
}

// launch starts the server, and waits until its client gets an answer.
func (s *sqlServer) launch(ctx context.Context, folder string, setup, command []string, stop os.Signal) error {
	if output, err := exec.CommandContext(ctx, setup[0], setup[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", setup[0], err, output)
	}
	server := exec.Command(command[0], command[1:]...)
	server.Dir = folder
	if err := server.Start(); err != nil {
		return err
	}
	s.stop = func() {
		_ = server.Process.Signal(stop)
		_ = server.Wait()
	}
	ping := s.command("SELECT 1")
	for range 600 {
		if exec.CommandContext(ctx, ping[0], ping[1:]...).Run() == nil {
			return nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	s.stop()
	return fmt.Errorf("%s did not start", command[0])
}

func startPostgres(ctx context.Context, folder, port string) (s sqlServer, err error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	program := func(name string) []string {
		if len(found) > 0 {
			name = filepath.Join(found[len(found)-1], name)
		}
		if os.Geteuid() == 0 { // which the server refuses
			return []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", name}
		}
		return []string{name}
	}
	if os.Geteuid() == 0 {
		if err := os.Chown(folder, 65534, 65534); err != nil {
			return s, err
		}
	}
	data := filepath.Join(folder, "data")
	s.url = "postgres://bench@127.0.0.1:" + port + "/postgres?sslmode=disable"
	s.client = []string{"psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", s.url, "-c"}
	err = s.launch(ctx, folder, append(program("initdb"), "-D", data, "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-locale"),
		append(program("postgres"), "-D", data, "-h", "127.0.0.1", "-k", "", "-p", port), syscall.SIGQUIT)
	return s, err
}

func startMariaDB(ctx context.Context, folder, port string) (s sqlServer, err error) {
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(folder, "data")}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	server, err := exec.LookPath("mariadbd")
	if err != nil {
		server = "/usr/sbin/mariadbd"
	}
	s.url = "mysql://root@127.0.0.1:" + port + "/test"
	s.client = []string{"mariadb", "--no-defaults", "--local-infile", "--quick", "--batch", "-uroot", "-h127.0.0.1", "-P" + port, "test", "-e"}
	err = s.launch(ctx, folder, slices.Concat([]string{"mariadb-install-db"}, options, []string{"--auth-root-authentication-method=normal"}),
		slices.Concat([]string{server}, options, []string{"--port=" + port, "--bind-address=127.0.0.1", "--socket=socket"}), syscall.SIGKILL)
	return s, err
}

func startSQLite(_ context.Context, folder, _ string) (sqlServer, error) {
	path := filepath.Join(folder, "bench.db")
	return sqlServer{url: "sqlite:" + path, client: []string{"sqlite3", "-csv", "-header", path}, stop: func() {}}, nil
}
