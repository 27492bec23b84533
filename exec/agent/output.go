package agent

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"phax.dev/phax/exec/host/proc"
	"phax.dev/phax/exec/host/secret"
	"phax.dev/phax/providers"
	"phax.dev/phax/providers/transcript"
)

// maxLine is the longest line that is read. No model's message comes near it,
// and decoding takes several times its size.
const maxLine = 4 << 20

// output takes a CLI's stdout, once it is masked.
type output struct {
	reader providers.Reader
	try    Try
	lines  *transcript.Lines
	// onCommand is called when the CLI reports that it has run a command.
	onCommand func()
	// done is closed when the CLI has reported the call's end.
	done            chan struct{}
	ended, overlong bool
	session         string
	// recent holds the last activity, and the last lines that were not events.
	recent, stderr proc.Excerpt
}

func newOutput(reader providers.Reader, try Try) *output {
	o := &output{reader: reader, try: try, done: make(chan struct{})}
	o.lines = transcript.NewLines(o.line)
	return o
}

func (o *output) Write(p []byte) (int, error) {
	// A transcript that cannot be written is no reason to lose a call that is paid for.
	if o.try.Transcript != nil {
		if _, err := o.try.Transcript.Write(p); err != nil {
			o.try.Transcript = nil
		}
	}
	return o.lines.Write(p)
}

func (o *output) line(line transcript.Line) {
	if line.TooLong || len(line.Bytes) > maxLine {
		o.overlong = true
		o.reader.Skip()
		return
	}
	update, done := o.reader.Read(line.Bytes)
	if update.RanCommand {
		o.onCommand()
		update.RanCommand = false
	}
	if update.Activity != "" {
		_, _ = fmt.Fprintln(&o.recent, update.Activity)
	} else if len(line.Bytes) > 0 && line.Bytes[0] != '{' {
		_, _ = fmt.Fprintf(&o.recent, "%.*s\n", messageBytes, line.Bytes)
	}
	o.report(update)
	if done && !o.ended {
		o.ended = true
		close(o.done)
	}
}

// report passes on what is new in an update.
func (o *output) report(u providers.Update) {
	if u.Session == o.session {
		u.Session = ""
	} else if u.Session != "" {
		o.session = u.Session
	}
	if u != (providers.Update{}) && o.try.OnUpdate != nil {
		o.try.OnUpdate(u)
	}
}

const messageBytes = 4 << 10

func clip(message string) string {
	if len(message) <= messageBytes {
		return message
	}
	return strings.ToValidUTF8(message[:messageBytes], "") + "…"
}

// masked puts the maskers in front of w. flush passes on what they hold back.
func masked(w io.Writer, maskers []*secret.Masker) (front io.Writer, flush func() error) {
	if len(maskers) == 0 {
		return w, func() error { return nil }
	}
	inner, flushInner := masked(w, maskers[1:])
	outer := maskers[0].Writer(inner)
	return outer, func() error { return errors.Join(outer.Close(), flushInner()) }
}
