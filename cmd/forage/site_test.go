package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptPlant writes a site about two subjects: bees/0.html and up, trains/0.html and up, and a home page that links
// to the first of each. Every page can be reached from every other.
func scriptPlant(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: plant DIR PAGES-A-SUBJECT")
	}
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	write := func(name, html string) {
		path := filepath.Join(ts.MkAbs(args[0]), name)
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
		ts.Check(os.WriteFile(path, []byte("<!doctype html><html lang=en>"+html), 0o600))
	}
	subjects := []string{"bees", "trains"}
	vocabulary := [][]string{
		strings.Fields("bees honey hive queen pollen nectar wax swarm drone comb apiary brood colony flower sting larva"),
		strings.Fields("trains rail engine steam station track signal wagon diesel platform tunnel freight gauge ticket depot coach"),
	}
	dice := rand.New(rand.NewPCG(1, 2))
	words := func(subject, n int) string {
		picked := make([]string, n)
		for i := range picked {
			picked[i] = vocabulary[subject][dice.IntN(len(vocabulary[subject]))]
		}
		return strings.Join(picked, " ")
	}
	link := func(subject, page int) string {
		return fmt.Sprintf(`<p><a href="/%s/%d.html">%s</a>`, subjects[subject], page%count, words(subject, 2))
	}
	write("index.html", "<title>Home</title><p>Welcome to these notes on two hobbies."+link(1, 0)+link(0, 0))
	for subject, name := range subjects {
		for page := range count {
			links := link(1-subject, page+1) + link(subject, 2*page+1) + link(subject, 2*page+2) + `<p><a href="/">Home</a>`
			write(fmt.Sprintf("%s/%d.html", name, page), fmt.Sprintf("<title>%s</title><p>%s%s", words(subject, 3), words(subject, 80), links))
		}
	}
}
