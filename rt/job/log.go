package job

import (
	"context"
	"fmt"
	"log/slog"
	"os"
)

func (s settings) logger() *slog.Logger {
	if s.quiet {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(sentences{})
}

// sentences prints each message, which is a whole sentence, without its attributes.
type sentences struct{}

func (sentences) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (s sentences) WithAttrs([]slog.Attr) slog.Handler { return s }

func (s sentences) WithGroup(string) slog.Handler { return s }

func (sentences) Handle(_ context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn {
		record.Message = "warning: " + record.Message
	}
	_, err := fmt.Fprintln(os.Stderr, record.Message)
	return err
}
