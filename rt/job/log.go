package job

import (
	"context"
	"fmt"
	"io"
	"log/slog"
)

func (s settings) logger(out io.Writer) *slog.Logger {
	if s.quiet {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(sentences{out})
}

// sentences prints each message, which is a whole sentence, without its attributes.
type sentences struct{ out io.Writer }

func (sentences) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (s sentences) WithAttrs([]slog.Attr) slog.Handler { return s }

func (s sentences) WithGroup(string) slog.Handler { return s }

func (s sentences) Handle(_ context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn {
		record.Message = "warning: " + record.Message
	}
	_, err := fmt.Fprintln(s.out, record.Message)
	return err
}
