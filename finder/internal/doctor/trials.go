package doctor

import (
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/trial"
)

// askDriver returns cuInit's answer, or nil if there is no driver of this machine's to ask.
func askDriver(inv *inventory.Inventory, trials *trial.Set) *model.CuInitAnswer {
	if driver := inv.Driver(); driver.Path != "" && !driver.Given {
		return trials.CuInit(driver.Path)
	}
	return nil
}
