package host

import "fmt"

// MaxLookUps bounds one Host's questions about paths, weighed by their cost. It catches the requests
// that keep within every other limit, but multiply them.
const MaxLookUps = 5_000_000

// The weights of a question. A long path multiplies them.
const remembered, fromDisk = 1, 5

// overrun is the panic that abandons the work of Run. An error would not end it, since a search
// passes over what it can't read.
type overrun struct{ error }

// Run does some work with the Host, and abandons it with an error if it passes MaxLookUps.
func (h *Host) Run(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case overrun:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

func (h *Host) countLookUp(path string, weight int) {
	if h.lookUps += weight * (1 + len(path)/256); h.lookUps > MaxLookUps {
		panic(overrun{fmt.Errorf("the search would take more look-ups than the limit of %d", MaxLookUps)})
	}
}
