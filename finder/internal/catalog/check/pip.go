package main

import (
	"archive/zip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// wheel is a wheel's file name and the paths in it.
type wheel struct {
	name  string
	files []string
}

// listWheel downloads a wheel, lists it and deletes it. It takes no source distribution, so a
// placeholder counts as missing, and nothing that is downloaded runs.
func listWheel(requirement string, windows bool) (wheel, error) {
	dir, err := os.MkdirTemp("", "checkcatalog")
	if err != nil {
		return wheel{}, err
	}
	defer os.RemoveAll(dir)
	args := []string{"-m", "pip", "download", "--quiet", "--no-deps", "--no-cache-dir", "--only-binary=:all:", "--dest", dir}
	for _, platform := range platforms(windows) {
		args = append(args, "--platform="+platform)
	}
	if output, err := exec.Command("python3", append(args, requirement)...).CombinedOutput(); err != nil {
		return wheel{}, fmt.Errorf("pip: %w\n%s", err, strings.TrimSpace(string(output)))
	}
	saved, err := os.ReadDir(dir)
	if err != nil {
		return wheel{}, err
	}
	if len(saved) != 1 {
		return wheel{}, fmt.Errorf("pip saved %d files, not one", len(saved))
	}
	return readWheel(filepath.Join(dir, saved[0].Name()))
}

// platforms returns pip's platform tags, best first. Arm comes last, for what exists only there.
func platforms(windows bool) []string {
	if windows {
		return []string{"win_amd64"}
	}
	var tags []string
	for _, cpu := range []string{"x86_64", "aarch64"} {
		for glibc := 50; glibc >= 5; glibc-- { // pip doesn't infer the older ones.
			tags = append(tags, fmt.Sprintf("manylinux_2_%d_%s", glibc, cpu))
		}
		tags = append(tags, "manylinux2014_"+cpu)
	}
	return tags
}

func readWheel(file string) (wheel, error) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return wheel{}, err
	}
	defer archive.Close()
	w := wheel{name: filepath.Base(file)}
	for _, member := range archive.File {
		w.files = append(w.files, member.Name)
	}
	return w, nil
}
