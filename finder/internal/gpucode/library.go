package gpucode

import (
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// library is one of NVIDIA's libraries, with those of its files that hold GPU code.
type library struct {
	*inventory.Candidate
	files    []file
	optional bool
}

// runsOn judges each file, and goes by most of them. cuDNN 9.29 keeps a few kernels for sm_70 in one part,
// and doesn't run there. With driver 580 its smallest part has nothing for sm_75, and it does run there.
//
// The verdict is never "partly": cuBLASLt has modules for each architecture, and picks among them.
func (l library) runsOn(on fatbin.Device) model.Runs {
	var native, compiled, lacking int
	for _, f := range l.files {
		switch fit := f.code.On(on); {
		case fit.Native > 0:
			native++
		case fit.Compiled > 0:
			compiled++
		case fit.Runs() == model.RunsNo:
			lacking++
		}
	}
	switch {
	case 2*lacking > len(l.files):
		return model.RunsNo
	case compiled > native:
		return model.RunsJIT
	case native > 0:
		return model.RunsYes
	}
	return model.RunsUnknown
}

func (l library) served() []model.Served { return servedBy(combine(l.files), l.runsOn) }
