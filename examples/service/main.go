// Service ranks the products in a stream of sales, with a job that is compiled
// into it.
//
//	go run ./examples/service &
//	curl --data-binary @examples/service/sales.jsonl 'localhost:8080/best-sellers?at_least=3'
package main

// In a module of your own, this is: go tool pipec gen best_sellers.pipe
//go:generate go run github.com/pipec-dev/pipec/cmd/pipec gen best_sellers.pipe

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"log"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/rt"
)

const (
	maxBody    = 16 << 20
	maxWorking = 64 << 20 // for each request; a job spills what does not fit
)

// Sale is one line of a request.
type Sale struct {
	Product string `json:"product"`
	Units   int    `json:"units"`
	Cents   int    `json:"cents"`
}

// Ranked is one entry of a response.
type Ranked struct {
	Product string `json:"product"`
	Units   int64  `json:"units"`
	Cents   int64  `json:"cents"`
}

// normalise is called by the job, for each sale.
func normalise(product string) string { return strings.ToLower(strings.TrimSpace(product)) }

var errBadSale = errors.New("cannot read a sale")

// sales decodes a request as the job asks for rows.
func sales(body io.Reader) iter.Seq2[Sale, error] {
	return func(yield func(Sale, error) bool) {
		decoder := json.NewDecoder(body)
		for {
			var sale Sale
			if err := decoder.Decode(&sale); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(Sale{}, fmt.Errorf("%w: %w", errBadSale, err))
				return
			}
			if !yield(sale, nil) {
				return
			}
		}
	}
}

func serveBestSellers(w http.ResponseWriter, r *http.Request) {
	atLeast, err := strconv.ParseInt(cmp.Or(r.URL.Query().Get("at_least"), "1"), 10, 64)
	if err != nil {
		http.Error(w, "at_least must be a whole number", http.StatusBadRequest)
		return
	}
	// A sink may be called before the job fails, so nothing is sent until it ends.
	ranking := []Ranked{}
	_, err = BestSellers(r.Context(), BestSellersArgs{
		AtLeast: atLeast,
		Sales:   sales(http.MaxBytesReader(w, r.Body, maxBody)),
		Ranking: func(row BestSellersRanking) error {
			ranking = append(ranking, Ranked(row))
			return nil
		},
	}, rt.WithMemory(maxWorking))

	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(ranking) // fails only if the client has gone
	case errors.Is(err, errBadSale), errors.As(err, new(*rt.RowError)):
		http.Error(w, err.Error(), http.StatusBadRequest)
	default:
		log.Print(err)
		http.Error(w, "the job failed", http.StatusInternalServerError)
	}
}

func routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /best-sellers", serveBestSellers)
	return mux
}

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve on")
	flag.Parse()
	server := &http.Server{Addr: *address, Handler: routes(), ReadTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
