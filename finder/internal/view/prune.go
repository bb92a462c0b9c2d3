package view

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cudapathfinder/finder/internal/atomicfs"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
)

// remoteSuffix ends the name of a view whose sources are on another file system than the cache. Such a
// source may look gone from here while another node or container, which shares the cache, is using it.
const remoteSuffix = "-r"

const (
	day        = 24 * time.Hour
	longUnused = 30 * day
)

// markUsed keeps the time of a view's folder at that of its last use, to within a day.
func markUsed(dir string) {
	if node, _ := atomicfs.Look(dir); node.Age() > day {
		_ = atomicfs.Touch(dir) // A cache that can't be written can't be pruned either.
	}
}

// prune removes the views in a cache folder whose sources are gone, as far as it can.
func prune(folder string) {
	names, _ := host.Native{}.List(folder)
	for _, name := range names {
		dir := filepath.Join(folder, name)
		node, _ := atomicfs.Look(dir)
		prefix, _, _ := strings.Cut(name, "-")
		if !node.IsDir || !slices.Contains([]string{librariesPrefix, toolkitPrefix, stubPrefix}, prefix) {
			continue
		}
		made, problem := readManifest(dir)
		if problem == nil && isDead(dir, node.Age(), made) && holdsOnly(dir, ".", intact(dir, made)) {
			atomicfs.Discard(dir)
		}
	}
}

// isDead reports whether a view can be of no use: all its sources are certainly gone, or some seem
// to be and nobody has asked for it in a long time.
func isDead(dir string, unused time.Duration, made []record) bool {
	sources := sourcesOf(made)
	if unused > longUnused {
		return slices.ContainsFunc(sources, isGone)
	}
	remains := func(source string) bool { return !isGone(source) }
	return len(sources) > 0 && !strings.HasSuffix(dir, remoteSuffix) && !slices.ContainsFunc(sources, remains) && sharesFileSystem(dir, made)
}

// sourcesOf returns what a view's links lead to. It leaves out the driver, which only some nodes have.
func sourcesOf(records []record) (sources []string) {
	for _, r := range records {
		if r.kind == symlink && filepath.IsAbs(r.proof) && !catalog.IsDriverFile(filepath.Base(r.proof), false) {
			sources = append(sources, r.proof)
		}
	}
	return sources
}

// isGone is false for a source that merely can't be read.
func isGone(source string) bool {
	_, err := host.Native{}.Stat(source)
	return errors.Is(err, fs.ErrNotExist)
}

// sharesFileSystem reports whether all of a view's sources lie, or would lie, on a folder's file system.
func sharesFileSystem(folder string, records []record) bool {
	var dirs []string
	for _, source := range sourcesOf(records) {
		dirs = append(dirs, filepath.Dir(source))
	}
	slices.Sort(dirs)
	device := deviceOf(folder)
	return !slices.ContainsFunc(slices.Compact(dirs), func(dir string) bool { return deviceOf(dir) != device })
}

// deviceOf returns the file system of a folder, or of the nearest one above it that exists.
func deviceOf(dir string) uint64 {
	info, err := host.Native{}.Stat(dir)
	if err != nil && filepath.Dir(dir) != dir {
		return deviceOf(filepath.Dir(dir))
	}
	return info.ID.Device
}
