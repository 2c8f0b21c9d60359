package main

import "github.com/pipec-dev/pipec/bench/dataset"

func init() {
	commands["files"] = reportPeers
	jobsOf["files"] = []job{
		{name: "gzip_scan", query: groupFew.over("gzip_scan", dataset.GzippedEvents)},
		{name: "small_files", query: groupFew.over("small_files", dataset.ScatteredEvents)},
	}
}
