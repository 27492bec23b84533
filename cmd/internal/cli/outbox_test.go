package cli

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnOutboxWaitsOnceForAStuckReaderAndKeepsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		box := newOutbox()
		began := time.Now()
		words := []string{"one ", "two ", "three"}
		for _, word := range words {
			if _, err := io.WriteString(box.writerTo(pipe), word); err != nil {
				t.Fatal(err)
			}
		}
		if waited := time.Since(began); waited != patience {
			t.Errorf("the writes took %v", waited)
		}
		go func() {
			<-box.written()
			_ = pipe.Close()
		}()
		if got, err := io.ReadAll(reader); err != nil || string(got) != strings.Join(words, "") {
			t.Errorf("read %q, %v", got, err)
		}
	})
}

func TestAnOutboxReportsAFullDiskButNoReaderThatLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for cause, want := range map[error]error{syscall.EPIPE: nil, syscall.ENOSPC: syscall.ENOSPC} {
			reader, pipe := io.Pipe()
			_ = reader.CloseWithError(cause)
			if _, err := io.WriteString(newOutbox().writerTo(pipe), "text"); !errors.Is(err, want) {
				t.Errorf("after %v, got %v", cause, err)
			}
		}
	})
}
