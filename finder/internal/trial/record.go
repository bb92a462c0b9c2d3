package trial

import (
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/host"
)

// The limits on what is read of one trial. An import of torch leaves one log, of 70 kB.
const maxBytes, maxFiles, maxLastWords = 256 << 20, 20_000, 4 << 10

// reader reads a trial's files, within the limits.
type reader struct {
	host         *host.Host
	bytes, files int64
	// isCut says that something was past the limits.
	isCut bool
}

func newReader(h *host.Host) *reader { return &reader{host: h, bytes: maxBytes, files: maxFiles} }

// text returns a whole file, or "". Part of a log would make a load that went on look as if it had failed.
func (r *reader) text(path string) string {
	if r.files--; r.files < 0 {
		r.isCut = true
		return ""
	}
	info, _ := r.host.Stat(path)
	if info.Size > r.bytes {
		r.isCut = true
		return ""
	}
	r.bytes -= info.Size
	return r.host.Text(path, info.Size)
}

// lastWords returns the last line that a trial wrote to its standard error.
func (r *reader) lastWords(folder string) string {
	file, err := r.host.Open(r.host.Join(folder, "output"))
	if err != nil {
		return ""
	}
	tail := make([]byte, min(file.Size, maxLastWords))
	n, _ := file.ReadAt(tail, file.Size-int64(len(tail)))
	text := strings.TrimSpace(string(tail[:n]))
	return strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:])
}

// record is what _trial.py wrote down, in order.
type record []fact

type fact struct{ key, value string }

// record leaves out a last fact that the process died in writing.
func (r *reader) record(folder string) (facts record) {
	for rest := r.text(r.host.Join(folder, "record")); ; {
		var f fact
		var isWhole bool
		f.key, rest, _ = strings.Cut(rest, "\x00")
		if f.value, rest, isWhole = strings.Cut(rest, "\x00"); !isWhole {
			return facts
		}
		facts = append(facts, f)
	}
}

func (r record) all(key string) (values []string) {
	for _, f := range r {
		if f.key == key {
			values = append(values, f.value)
		}
	}
	return values
}

// text returns a key's first value, or "".
func (r record) text(key string) string {
	if values := r.all(key); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (r record) number(key string) (value int, isKnown bool) {
	value, err := strconv.Atoi(r.text(key))
	return value, err == nil
}

// offer is a binary that was offered to the loader after the imports.
type offer struct {
	path, process string
	// With neither isOpened nor a refusal, the binary ended the process, which says nothing.
	isOpened bool
	refusal  string
}

func (r record) offers() (offers []offer) {
	for _, f := range r {
		last := len(offers) - 1
		switch {
		case f.key == "offer":
			offers = append(offers, offer{path: f.value})
		case last < 0:
		case f.key == "process":
			offers[last].process = f.value
		case f.key == "opened":
			offers[last].isOpened = true
		case f.key == "refused":
			offers[last].refusal = f.value
		}
	}
	return offers
}

// request is a load that Python code asked for, through ctypes or an import.
type request struct{ asker, name string }

// requests leaves out the offers, which are the script's own.
func (r record) requests() (requests []request) {
	for i := 1; i < len(r) && r[i].key != "imported"; i++ {
		if r[i].key == "request" {
			requests = append(requests, request{r[i-1].value, r[i].value})
		}
	}
	return requests
}
