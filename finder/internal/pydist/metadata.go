package pydist

import (
	"bytes"
	"strings"

	"cudapathfinder/finder/internal/host"
)

// Headers past these limits are not read.
const maxHeadersSize, maxHeaders = 4 << 20, 20_000

// header is a field of METADATA. Its value may span lines.
type header struct{ key, value string }

// MetadataPath returns the path of the file that holds the name and the requirements.
func (d *Distribution) MetadataPath() string {
	if !d.isEgg() {
		return d.path("METADATA")
	}
	if path := d.env.host.Join(d.Site, d.Dir); d.env.host.IsFile(path) {
		return path // distutils wrote a file in place of the folder.
	}
	return d.path("PKG-INFO")
}

func (d *Distribution) headerValues(key string) []string {
	return valuesOf(d.details().headers.get(func() []header { return parseHeaders(readHeaders(d.env.host, d.MetadataPath())) }), key)
}

func valuesOf(headers []header, key string) (values []string) {
	for _, h := range headers {
		if strings.EqualFold(h.key, key) {
			values = append(values, unfold(h.value))
		}
	}
	return values
}

func unfold(value string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(value, "\r\n", ""), "\n", ""))
}

// readHeaders reads in growing steps until it has an empty line. The README that follows that line
// may take megabytes.
func readHeaders(h *host.Host, path string) string {
	file, err := h.Open(path)
	if err != nil {
		return ""
	}
	var data []byte
	for size := int64(4096); ; size *= 2 {
		done := len(data)
		data = append(data, make([]byte, int(min(size, file.Size))-done)...)
		n, err := file.ReadAt(data[done:], int64(done))
		data = data[:done+n]
		hasEnd := bytes.Contains(data, []byte("\n\n")) || bytes.Contains(data, []byte("\n\r\n"))
		if hasEnd || err != nil || size >= min(file.Size, maxHeadersSize) {
			return string(data)
		}
	}
}

// parseHeaders stops at the first empty line. A line that starts with a space continues a header.
func parseHeaders(text string) (headers []header) {
	text = strings.TrimPrefix(text, "\ufeff")
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if line == "\n" || line == "\r\n" || len(headers) == maxHeaders {
			break
		}
		end += len(line)
		if end < len(text) && (text[end] == ' ' || text[end] == '\t') {
			continue
		}
		if key, value, ok := strings.Cut(text[start:end], ":"); ok {
			headers = append(headers, header{key, value})
		}
		start = end
	}
	return headers
}

// parseEggRequires turns an egg's requires.txt into lines of PEP 508. Its sections are headed
// "[extra]", "[:marker]" or "[extra:marker]".
func parseEggRequires(text string) (lines []string) {
	suffix := ""
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case len(lines) == maxHeaders:
			return lines
		case strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]"):
			suffix = sectionMarker(line[1 : len(line)-1])
		case line != "" && line[0] != '#' && len(suffix) <= maxRequirementLength:
			lines = append(lines, line+suffix)
		}
	}
	return lines
}

func sectionMarker(section string) string {
	switch extra, marker, _ := strings.Cut(section, ":"); {
	case extra != "" && marker != "":
		return " ; (" + marker + `) and extra == "` + extra + `"`
	case extra != "":
		return ` ; extra == "` + extra + `"`
	case marker != "":
		return " ; " + marker
	}
	return ""
}

// HomePage returns the address that the metadata gives for the project, or "".
func (d *Distribution) HomePage() string {
	addresses := map[string]string{}
	for _, value := range d.headerValues("Project-URL") {
		label, address, _ := strings.Cut(value, ",")
		addresses[strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(label))] = strings.TrimSpace(address)
	}
	for _, address := range append(d.headerValues("Home-page"), addresses["homepage"], addresses["documentation"], addresses["source"], addresses["repository"]) {
		if strings.HasPrefix(address, "http") { // Old metadata has "UNKNOWN".
			return address
		}
	}
	return ""
}
