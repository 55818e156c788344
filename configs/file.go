package configs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/forage/forage/crawler/session"
)

// maxFileSize leaves room for a hundred thousand seeds.
const maxFileSize = 16 << 20

// Load takes every setting that no flag gave from the --config file, if there is one. Relative paths in the file
// start from its folder. The error names every bad line.
func (c *Crawl) Load() error {
	if c.Config == "" {
		return nil
	}
	file, err := os.Open(c.Config)
	if err != nil {
		return session.FileError("config", c.Config, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		err = fmt.Errorf("larger than %d MiB; put seeds in a file of their own", maxFileSize>>20)
	}
	if err != nil {
		return session.FileError("config", c.Config, err)
	}
	return c.load(data)
}

func (c *Crawl) load(data []byte) error {
	entries, err := parseYAML(data)
	if err != nil {
		return fmt.Errorf("%s, %w", c.Config, err)
	}
	// A value that a flag overrides is still checked, on settings that are then dropped.
	overridden := NewCrawl()
	overridden.Config = c.Config
	byFlag := map[string]bool{}
	c.Flags().VisitAll(func(flag *pflag.Flag) { byFlag[flag.Name] = flag.Changed })
	byFlag["seeds"] = byFlag["seeds"] || len(c.Seeds) > 0
	byFlag["dir"] = byFlag["dir"] || byFlag["store"]
	byFlag["store"] = byFlag["dir"]

	var faults []error
	seen := map[string]int{}
	for i := 0; i < len(entries); i += 2 {
		key, value := entries[i], entries[i+1]
		name := flagName(key.Value)
		var err error
		switch {
		case seen[name] > 0:
			err = fmt.Errorf("%s is also set on line %d; keep one, with a list if it has several values", name, seen[name])
		case !byFlag[name]:
			err = c.set(name, value)
		case overridden.Flags().Lookup(name) != nil: // it lacks the sections that a command added
			err = overridden.set(name, value)
		}
		seen[name] = key.Line
		if err != nil {
			faults = append(faults, fmt.Errorf("%s, line %d: %w", c.Config, key.Line, err))
		}
	}
	return errors.Join(faults...)
}

// parseYAML returns the file's keys and values, in turn. Its errors begin with the line.
func parseYAML(data []byte) ([]*yaml.Node, error) {
	// Text that is copied from a page has no-break spaces, which YAML does not take for spaces.
	if utf8.Valid(data) {
		data = bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" "))
	}
	var entries []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, explainSyntax(err)
		}
		switch root := document.Content[0]; {
		case root.Kind == yaml.MappingNode:
			entries = append(entries, root.Content...)
		case root.Tag != "!!null":
			return nil, fmt.Errorf(`line %d: write one setting a line, with a space after its colon, such as "max-pages: 500"`, root.Line)
		}
	}
}

func explainSyntax(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.Contains(message, "UTF-8"), strings.Contains(message, "control characters"):
		return fmt.Errorf("not UTF-8 text (%s); save it as UTF-8", message)
	case strings.Contains(message, "escape"), strings.Contains(message, "hexdecimal"):
		return fmt.Errorf("%s; put a value with backslashes in 'single quotes'", message)
	}
	return fmt.Errorf(`%s; write "key: value", indent with spaces, put a value with special characters in 'single quotes', and start a comment with #`, message)
}

// flagName reads Max_Pages, max pages and --max-pages as max-pages.
func flagName(key string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(key), func(r rune) bool {
		return r == '-' || r == '_' || r == ' '
	}), "-")
}

func (c *Crawl) set(name string, node *yaml.Node) error {
	flags := c.Flags()
	flag := flags.Lookup(name)
	if name == "config" {
		return errors.New("one config file cannot name another")
	}
	if flag == nil {
		if nearest := Nearest(name, flags); nearest != "" {
			return fmt.Errorf("unknown key %q; did you mean %s?", name, nearest)
		}
		return fmt.Errorf("unknown key %q; the keys are the flags of forage crawl --help", name)
	}
	node = unalias(node)
	if node.Tag == "!!null" {
		return nil
	}
	values, err := scalars(node, name == "header")
	if err == nil && name == "seeds" && (node.Kind == yaml.SequenceNode || strings.Contains(node.Value, "://")) {
		c.Seeds = strings.Fields(strings.Join(values, " "))
		return nil
	}
	if err == nil {
		err = c.setValues(flag, values)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (c *Crawl) setValues(flag *pflag.Flag, values []string) error {
	kind := flag.Value.Type()
	_, repeatable := flag.Value.(*repeated)
	_, slice := flag.Value.(pflag.SliceValue)
	switch {
	case kind == "words":
		values = []string{strings.Join(values, " ")}
	case len(values) != 1 && !repeatable && !slice && kind != "list":
		return errors.New("give one value, not a list")
	}
	for _, value := range values {
		beside := filepath.Join(filepath.Dir(c.Config), value)
		if isRelative(value) && (kind == pathType || flag.Name == "output" || kind == nameType && exists(beside)) {
			value = beside + value[len(strings.TrimRight(value, "/")):] // a slash at the end asks for a folder
		}
		if err := flag.Value.Set(value); err != nil {
			return err
		}
	}
	flag.Changed = true
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isRelative(path string) bool {
	return path != "" && path != "-" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~/") && !IsDatabase(path)
}

// scalars gives a value, or the items of a list. YAML reads a header that has no quotes as a mapping.
func scalars(node *yaml.Node, headers bool) ([]string, error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	var values []string
	for _, item := range items {
		switch item = unalias(item); {
		case item.Tag == "!!null":
		case item.Kind == yaml.ScalarNode:
			values = append(values, item.Value)
		case item.Kind == yaml.MappingNode && headers:
			for i := 0; i < len(item.Content); i += 2 {
				value := unalias(item.Content[i+1])
				if value.Kind != yaml.ScalarNode {
					return nil, errors.New(`write each as "Name: value" or "HOST=Name: value"`)
				}
				values = append(values, item.Content[i].Value+": "+value.Value)
			}
		default:
			return nil, errors.New("give a value or a list of values, and put one with brackets or a colon in 'single quotes'")
		}
	}
	return values, nil
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
