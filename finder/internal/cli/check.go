package cli

import (
	"cudapathfinder/finder/internal/check"
	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
)

// checkWheels examines the wheels that Python has unpacked. For each "wheel" there is one of every other
// record: the folder that it is in, or else why it was refused.
func checkWheels(in invocation) (result, *model.Problem) {
	ignored, problem := ignore.Parse(in.arguments.All("ignore"), check.Ignorable)
	if problem != nil {
		return result{}, problem
	}
	var wheels []model.WheelCheck
	paths := in.arguments.All("wheel")
	defer in.progress.End()
	for i, path := range paths {
		in.progress.At(in.session.Inventory.Host.Base(path), i, len(paths)) // Each wheel gets the whole time limit.
		record := func(key string) string {
			if values := in.arguments.All(key); i < len(values) {
				return values[i]
			}
			return ""
		}
		wheel := check.Wheel{Path: path}
		if flaw := record("wheel-flaw"); flaw != "" {
			wheel.Refused = model.BadArchive{Flaw: model.ArchiveFlaw(flaw), Detail: record("wheel-detail"), Limit: record("wheel-limit")}
		} else {
			wheel = check.Numbered(in.session.Inventory.Host, path, record("wheel-folder"))
		}
		wheels = append(wheels, check.Examine(in.session, wheel))
		check.ApplyIgnored(ignored, in.arguments.Flag("strict"), &wheels[i])
	}
	return result{text: in.style.Wheels(wheels), failed: !model.AllPass(wheels)}, nil
}
