package inventory

import (
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// Override is what CUDAPATHFINDER_LIB_<NAME> allows: these copies of one library, and no other.
type Override struct {
	Variable   string
	Candidates []*Candidate
	// IfEmpty is why there is no candidate, if there is none.
	IfEmpty model.BadOverride
}

// Override returns what a target's variable names, or nil if that isn't set.
func (c *Candidates) Override(t Target) *Override {
	if t.Kind != model.Library {
		return nil
	}
	variable := envvar.Override(t.Name)
	if !t.IsForeign() && !t.ID.Part {
		variable = envvar.Override(t.Component)
	}
	if !c.env.IsSet(variable) {
		return nil
	}
	path := c.env.Path(variable)
	override := &Override{Variable: variable, IfEmpty: model.BadOverride{Variable: variable, Path: path, Target: t.Target}}
	switch {
	case !c.host.IsAbs(path):
		override.IfEmpty.Fault = model.NotAbsolute
	case !c.host.Exists(path):
		override.IfEmpty.Fault = model.DoesNotExist
	default:
		override.IfEmpty.Fault = model.HoldsNothing
		for _, found := range c.at(t, variable, path) {
			override.Candidates = append(override.Candidates, c.againstLoaded(found.From(model.Override), variable))
		}
	}
	return override
}

// at returns a target's copies at a path, which is a file or a root.
func (c *Candidates) at(t Target, variable, path string) []*Candidate {
	if c.host.IsDir(path) {
		found := c.Walk(t).onDisk(c.order.RootInstall(model.Override, model.Labelled(variable), path))
		for _, each := range found {
			each.Install = nil // The variable speaks for this library alone, and not for what it needs.
		}
		return found
	}
	found := c.files.Inspect(path)
	isAlias := t.Matches(c.host.Base(path)) && !isImpostor(t, found)
	if found.Flaw != nil || t.Matches(found.Name) || isAlias {
		return []*Candidate{found}
	}
	return nil
}

func (c *Candidates) againstLoaded(found *Candidate, variable string) *Candidate {
	switch holder := c.loaded.Named(found.Name); {
	case holder == nil || found.Flaw != nil:
		found.Committed = c.loaded.liesWithItsFamily(found)
		return found
	case c.host.Same(holder.Path, found.Path):
		return holder.From(model.Override)
	default:
		return found.withFlaw(model.Conflict, model.Say("%s names %s, but %s is already loaded", variable, found.Path, holder.Path))
	}
}

// FamilyOverrides returns where the variables of the members of a target's family point.
func (c *Candidates) FamilyOverrides(t Target) (installs []*layout.Install) {
	if t.ID.Library == nil || t.ID.Library.Family == "" {
		return nil
	}
	for i := range catalog.Libraries {
		member := &catalog.Libraries[i]
		if member.Family != t.ID.Library.Family {
			continue
		}
		variable := envvar.Override(member.Name)
		switch path := c.env.Path(variable); {
		case !c.host.IsAbs(path):
		case c.host.IsDir(path):
			installs = append(installs, c.order.RootInstall(model.Override, model.Labelled(variable), path))
		default:
			installs = append(installs, layout.Folder(model.Override, model.Labelled(variable), c.host.Dir(path)))
		}
	}
	return installs
}
