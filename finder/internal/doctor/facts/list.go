package facts

import (
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// List describes every component of the catalog, installed or not.
func List(s *session.Session) (components []model.Component) {
	for _, kind := range model.Kinds {
		for _, name := range catalog.Names(kind) {
			components = append(components, describe(s, kind, name))
		}
	}
	return components
}

func describe(s *session.Session, kind model.Kind, name string) model.Component {
	component := model.Component{Kind: kind, Name: name}
	var copies []*inventory.Candidate
	inv, major := s.Inventory, s.Resolver.Settings().GivenMajor()
	target, _ := inv.LookUp(kind, name)
	for _, c := range inv.Candidates.List(target) {
		if major == 0 || c.CUDA == 0 || c.CUDA == major {
			copies = append(copies, c)
		}
	}
	if len(copies) == 0 {
		return component
	}
	component.Found, component.Problem = s.Find(kind, name)
	for _, c := range copies {
		other := model.Other{Found: inv.Files.Found(kind, name, c)}
		if c.Flaw != nil {
			other.Flaw = c.Flaw.Reason
		}
		if component.Found == nil || !inv.Host.Same(other.Path, component.Found.Path) {
			component.Others = append(component.Others, other)
		}
	}
	return component
}
