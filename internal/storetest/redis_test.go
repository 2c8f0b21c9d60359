package storetest

import (
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/rueidis"

	"github.com/pipec-dev/pipec/internal/servertest"
)

// command sends one command to a test's server.
func command(t *testing.T, address string, words ...string) rueidis.RedisResult {
	t.Helper()
	client, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{address}, ForceSingleClient: true})
	must(t, err)
	defer client.Close()
	result := client.Do(t.Context(), client.B().Arbitrary(words...).Build())
	must(t, result.Error())
	return result
}

func TestAWriterThatLostItsLeaseChangesNothing(t *testing.T) {
	t.Parallel()
	address := servertest.Redis(t)
	location := "redis://" + address
	stalled := open(t, location, true)
	commit, err := tryStage(t, stalled, content{"a": "stalled"})
	must(t, err)
	command(t, address, "HSET", "pipec:{s}:meta", "expires", "0")

	successor := open(t, location, true)
	defer successor.Close()
	later, err := tryStage(t, successor, content{"b": "successor"})
	must(t, err)
	wantError(t, stalled.Publish(t.Context(), commit), "lost its lease")
	stalled.Drop()
	stalled.Close()
	must(t, successor.Publish(t.Context(), later))
	storeHolds(t, location, content{"b": "successor"})
}

// A writer that is cut off while it publishes leaves its entries in two hashes.
func TestReadersSeeAllOfACommitWhileItIsMoved(t *testing.T) {
	t.Parallel()
	address := servertest.Redis(t)
	location, want, changes := "redis://"+address, content{}, content{}
	for i := range 5000 {
		want[fmt.Sprint(i)], changes[fmt.Sprint(i+2500)] = "old", "new"
	}
	write(t, location, want)
	maps.Copy(want, changes)
	commit := stage(t, location, changes)

	var publishing atomic.Bool
	var replies atomic.Int64
	proxy := servertest.Proxy(t, address, func(int) servertest.Fate {
		if publishing.Load() && replies.Add(1) > 3 {
			return servertest.Cut
		}
		return servertest.Delivered
	})
	writer := open(t, "redis://"+proxy+"?timeout=1s", true)
	publishing.Store(true)
	must(t, writer.Publish(t.Context(), commit))
	writer.Close()
	if left, _ := command(t, address, "HLEN", "pipec:{s}:changes:"+commit.ID).AsInt64(); left == 0 || left == 5000 {
		t.Fatalf("%d of 5000 entries are yet to be moved; the test needs some", left)
	}

	reader := open(t, location, false)
	defer reader.Close()
	holds(t, reader, want)
	open(t, location, true).Close() // moves the rest
	holds(t, reader, want)
	if keys, _ := command(t, address, "KEYS", "*").AsStrSlice(); len(keys) != 2 {
		t.Errorf("the server has the keys %q", keys)
	}
}

func TestEvictedEntriesAreNotMisses(t *testing.T) {
	t.Parallel()
	address := servertest.Redis(t)
	write(t, "redis://"+address, content{"a": "1"})
	command(t, address, "DEL", "pipec:{s}:entries")
	_, err := tryOpen(t, "redis://"+address, "k", false)
	wantError(t, err, "evicted")
}

func TestErrorsShowNoPassword(t *testing.T) {
	t.Parallel()
	address := servertest.Redis(t, "--requirepass", "right")
	write(t, "redis://:right@"+address, content{"a": "1"})
	silent := servertest.Proxy(t, address, func(int) servertest.Fate { return servertest.Swallowed })
	for location, want := range map[string]string{
		"redis://:hunter2@" + address:                    "WRONGPASS",
		"redis://:hunter2@" + silent + "?timeout=20ms":   "after 5 attempts",
		"redis://:hunter2@" + address + "?timeout=never": "not a duration",
		"redis://:hunter2@" + address + "/zero":          "not of the form",
		"redis://me:hunter2/x@" + address:                "not of the form",
		"redis://me:hunter2%@" + address:                 "not of the form",
		"postgres://me:hunter2@" + address:               "not of the form",
	} {
		_, err := tryOpen(t, location, "k", true)
		if wantError(t, err, want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error shows the password: %v", err)
		}
	}
}
