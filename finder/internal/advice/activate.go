package advice

import "cudapathfinder/finder/internal/model"

// ThenActivate ends each command of a cure by activating some packages. Trouble.Activate replaces it.
func ThenActivate(cure model.Cure, packages []string) model.Cure {
	activate, _ := manager{}.command([]step{manager{}.activate(packages)})
	for i := range cure.Commands {
		cure.Commands[i] += model.StepSeparator + activate
	}
	if cure.Commands == nil {
		cure.Commands = []string{activate}
	}
	return cure
}
