package needs

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// onlyWaitForDriver reports whether a driver would cure all of some faults, as on a login node. That is not so
// of a file that this machine's driver lacks.
func (sv *Surveyor) onlyWaitForDriver(faults ...inventory.Fault) bool {
	inv := sv.session.Inventory
	for _, fault := range faults {
		missing, _ := fault.Reason.(model.Missing)
		undefined, isUndefined := fault.Reason.(model.UndefinedSymbols)
		switch driver := inv.Driver(); {
		case isUndefined && !slices.ContainsFunc(undefined.Symbols, isNotDrivers):
		case missing.Target.Driver && (driver.Path == "" || driver.Given || IsWithDriver(inv, fault.Library)):
		default:
			return false
		}
	}
	return true
}

func isNotDrivers(symbol string) bool {
	library := catalog.OwnerOf(symbol)
	return library == nil || !library.Driver
}

// IsWithDriver reports whether a file lies beside the driver's library, or where the loader would find it.
func IsWithDriver(inv *inventory.Inventory, name string) bool {
	h, driver := inv.Host, inv.InstalledDriver().Path
	return h.IsFile(h.Join(h.Dir(driver), name)) || h.IsFile(h.Join(h.Dir(h.Real(driver)), name)) || inv.Loader.Find(name, ldso.RunPath{}) != ""
}
