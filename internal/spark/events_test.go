//go:build linux

package spark_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// eventLog is the folder in which Spark records one application.
type eventLog string

type event struct {
	Event   string
	StageID int `json:"Stage ID"`
	Stage   struct {
		ID   int `json:"Stage ID"`
		RDDs []struct {
			ID   int `json:"RDD ID"`
			Name string
		} `json:"RDD Info"`
	} `json:"Stage Info"`
	Task struct {
		Index       int
		Host        string
		Speculative bool
	} `json:"Task Info"`
	Settings map[string]string `json:"Spark Properties"`
}

func (l eventLog) settings() []string {
	return []string{
		"spark.eventLog.enabled=true", "spark.eventLog.dir=" + string(l), "spark.eventLog.compress=false", "spark.eventLog.rolling.enabled=false",
		// By default Spark would hide a leak. These settings of Hadoop's it fills by itself, from its own environment.
		`spark.redaction.regex=^fs\.(s3a\.secret\.key|s3n?\.awsSecretAccessKey)$`,
	}
}

func (l eventLog) text() (text string) {
	for _, file := range must(filepath.Glob(string(l) + "/app*")) {
		content, _ := os.ReadFile(file) // it is renamed at the end
		text += string(content)
	}
	return text
}

func (l eventLog) events(kind string) (events []event) {
	for line := range strings.Lines(l.text()) {
		var e event
		if strings.Contains(line, kind) && json.Unmarshal([]byte(line), &e) == nil && e.Event == "SparkListener"+kind {
			events = append(events, e)
		}
	}
	return events
}

func (l eventLog) speculated() bool {
	return slices.ContainsFunc(l.events("TaskStart"), func(e event) bool { return e.Task.Speculative })
}

// recomputed reports whether some stage was run again after it had ended.
func (l eventLog) recomputed() bool {
	seen := map[int]bool{}
	for _, e := range l.events("StageSubmitted") {
		if seen[e.Stage.RDDs[0].ID] {
			return true
		}
		seen[e.Stage.RDDs[0].ID] = true
	}
	return false
}

// placements returns the hosts of the tasks, in Spark's order, of each stage that asked for machines.
func (l eventLog) placements() (stages [][]string) {
	starts := l.events("TaskStart")
	slices.SortFunc(starts, func(a, b event) int { return a.Task.Index - b.Task.Index })
	for _, e := range l.events("StageSubmitted") {
		for _, rdd := range e.Stage.RDDs {
			if rdd.Name != "CartesianRDD" {
				continue
			}
			var hosts []string
			for _, start := range starts {
				if start.StageID == e.Stage.ID {
					hosts = append(hosts, start.Task.Host)
				}
			}
			stages = append(stages, hosts)
			break
		}
	}
	return stages
}
