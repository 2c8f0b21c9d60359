package ir

// Parquet is a parquet(...) source or sink.
type Parquet struct {
	File
	// Codec compresses a sink's pages: "snappy", "zstd" or "none".
	Codec string
}

// Name implements Connector.
func (*Parquet) Name() string { return "parquet" }
