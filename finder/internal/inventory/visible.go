package inventory

import (
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/model"
)

// device is one of the machine's GPUs. One that is lost has no capability, but keeps its index.
type device struct {
	model.GPU
	uuid string
}

// devices are all the machine's GPUs, in NVML's order, which is taken for that of the bus.
type devices struct {
	all []device
	// byBus says that CUDA numbers them in that order. CUDA's default, the fastest first, is a heuristic of its own.
	byBus bool
}

// HiddenGPUs returns how many GPUs there are if CUDA_VISIBLE_DEVICES hides them all, and otherwise zero.
func (inv *Inventory) HiddenGPUs() int {
	if len(inv.GPUs()) > 0 {
		return 0
	}
	return len(visibleGPUs(inv.NVML().GPUs, &model.Process{}))
}

// visibleGPUs applies CUDA_VISIBLE_DEVICES, which NVML ignores, to NVML's list.
func visibleGPUs(listed []model.NVMLDevice, process *model.Process) (gpus []model.GPU) {
	machine := devicesOf(listed, process.Getenv(envvar.DeviceOrder) == "PCI_BUS_ID")
	visible := machine.all
	if list, isSet := process.LookupEnv(envvar.VisibleDevices); isSet {
		visible = machine.inCUDAsOrder().selected(list)
	}
	for _, d := range visible {
		if !d.isLost() {
			gpus = append(gpus, d.GPU)
		}
	}
	return gpus
}

func (d device) isLost() bool { return d.Capability == model.Capability{} }

func devicesOf(listed []model.NVMLDevice, byBus bool) devices {
	machine := devices{byBus: byBus}
	for _, each := range listed {
		if each.Error == catalog.NVMLNoPermission { // Another job's GPU, which CUDA doesn't count.
			continue
		}
		capability, _ := fatbin.ParseCapability(each.Capability) // A lost GPU has none.
		machine.all = append(machine.all, device{model.GPU{Name: each.Name, Capability: model.Capability(capability)}, each.UUID})
	}
	return machine
}

// inCUDAsOrder takes the highest capability for the fastest.
func (m devices) inCUDAsOrder() devices {
	if !m.byBus && m.areMixed() {
		m.all = slices.Clone(m.all)
		slices.SortStableFunc(m.all, func(a, b device) int {
			return fatbin.Capability(b.Capability).Compare(fatbin.Capability(a.Capability))
		})
	}
	return m
}

func (m devices) areMixed() bool {
	present := slices.DeleteFunc(slices.Clone(m.all), device.isLost)
	return slices.ContainsFunc(present, func(d device) bool { return d.Capability != present[0].Capability })
}

// selected reads a list as CUDA does. An entry that names no GPU ends the list, and a repeated GPU voids it.
func (m devices) selected(list string) (visible []device) {
	seen := map[int]bool{}
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		at, isCertain := m.find(entry)
		if at < 0 {
			break
		}
		if seen[at] && strings.HasPrefix(entry, migPrefix) { // Another instance on the same GPU.
			continue
		}
		if seen[at] {
			return nil
		}
		seen[at] = true
		chosen := m.all[at]
		chosen.Guessed = !isCertain && m.areMixed()
		visible = append(visible, chosen)
	}
	// A list of all the GPUs leaves no doubt about which are meant.
	if len(visible) == len(m.all) {
		for i := range visible {
			visible[i].Guessed = false
		}
	}
	return visible
}

const uuidPrefix, migPrefix = "GPU-", "MIG-"

// find returns the index of the GPU that an entry names, or -1.
func (m devices) find(entry string) (at int, isCertain bool) {
	switch {
	case strings.HasPrefix(entry, uuidPrefix):
		return m.withUUID(entry), true
	case strings.HasPrefix(entry, migPrefix+uuidPrefix): // MIG-GPU-<uuid>/<instance>/<instance>
		parent, _, _ := strings.Cut(strings.TrimPrefix(entry, migPrefix), "/")
		return m.withUUID(parent), true
	case strings.HasPrefix(entry, migPrefix): // An instance's own UUID doesn't name its GPU.
		const firstMajorWithMIG = 8
		return slices.IndexFunc(m.all, func(d device) bool { return d.Capability.Major >= firstMajorWithMIG }), false
	}
	// CUDA reads no further than the digits, so "0;1" is 0.
	rest := strings.TrimLeft(strings.TrimPrefix(entry, "+"), "0123456789")
	index, err := strconv.Atoi(entry[:len(entry)-len(rest)])
	if err != nil || index >= len(m.all) {
		return -1, false
	}
	return index, m.byBus
}

// withUUID returns the index of the only GPU whose UUID starts with a text, or -1.
func (m devices) withUUID(start string) int {
	matches := func(d device) bool { return strings.HasPrefix(d.uuid, start) }
	at := slices.IndexFunc(m.all, matches)
	if slices.ContainsFunc(m.all[at+1:], matches) {
		return -1
	}
	return at
}
