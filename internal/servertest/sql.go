package servertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Password is that of the user "tester" on the SQL servers.
const Password = "s3cr3t-pw"

// installed finds a program that Debian keeps out of a user's PATH.
func installed(t testing.TB, name, pattern string) string {
	t.Helper()
	if found, _ := filepath.Glob(filepath.Join(pattern, name)); len(found) > 0 {
		return found[len(found)-1]
	}
	return Require(t, name)
}

func run(t testing.TB, command ...string) {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = os.TempDir()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

// Postgres starts an empty PostgreSQL server, and returns the URL of a database in it.
func Postgres(t testing.TB) string {
	t.Helper()
	program := func(name string) string { return installed(t, name, "/usr/lib/postgresql/*/bin") }
	initdb := program("initdb")
	// Another user cannot enter the test's own folder.
	home, err := os.MkdirTemp("", "pipec-postgres")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	data, secret := filepath.Join(home, "data"), filepath.Join(home, "password")
	if err := os.WriteFile(secret, []byte(Password), 0o600); err != nil {
		t.Fatal(err)
	}
	var as []string
	if os.Geteuid() == 0 { // which the server refuses
		as = []string{Require(t, "setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups"}
		run(t, "chown", "-R", "65534:65534", home)
	}
	command := func(words ...string) []string { return slices.Concat(as, words) }
	run(t, command(initdb, "-D", data, "-U", "tester", "-A", "md5", "--pwfile", secret, "-E", "UTF8", "--no-locale", "--no-sync")...)
	server := command(program("postgres"), "-D", data, "-h", "127.0.0.1", "-k", "", "-F", "-p")
	var port string
	address := Start(t, server[0], func(free string) []string {
		port = free
		return append(server[1:], port)
	})
	t.Cleanup(func() { run(t, command(program("pg_ctl"), "stop", "-D", data, "-m", "immediate")...) })
	for deadline := time.Now().Add(time.Minute); exec.Command(program("pg_isready"), "-h", "127.0.0.1", "-p", port).Run() != nil; {
		if time.Sleep(10 * time.Millisecond); time.Now().After(deadline) {
			t.Fatal("PostgreSQL did not become ready")
		}
	}
	return "postgres://tester:" + Password + "@" + address + "/postgres?sslmode=disable"
}

// MariaDB starts an empty MariaDB server, and returns the URL of a database in it.
func MariaDB(t testing.TB) string {
	t.Helper()
	server, home := installed(t, "mariadbd", "/usr/sbin"), t.TempDir()
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(home, "data"), "--innodb-log-file-size=16M", "--innodb-flush-method=nosync"}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	run(t, slices.Concat([]string{Require(t, "mariadb-install-db")}, options, []string{"--skip-test-db", "--skip-name-resolve"})...)
	setup := filepath.Join(home, "setup.sql")
	statements := "CREATE DATABASE shop CHARACTER SET utf8mb4;\nGRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY '" + Password + "';\n"
	if err := os.WriteFile(setup, []byte(statements), 0o600); err != nil {
		t.Fatal(err)
	}
	address := Start(t, server, func(port string) []string {
		// The socket is relative to the data, since its path has to be short.
		return append(options, "--port="+port, "--bind-address=127.0.0.1", "--socket=socket", "--skip-name-resolve", "--init-file="+setup)
	})
	return "mysql://tester:" + Password + "@" + address + "/shop"
}
