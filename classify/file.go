package classify

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"

	"github.com/forage/forage/classify/internal/wordnet"
	"github.com/forage/forage/extract"
)

// A model file is the magic line, the format's version, the body's length and CRC-32, and the body: a JSON header,
// the vocabulary, its weights, the learner's arrays and, where the model has them, its correction and the lexicon from WordNet.
const (
	magic         = "forage model\n"
	formatVersion = 1
	prefixSize    = len(magic) + 4 + 8 + 4
)

// The reasons why bytes cannot be read as a model.
var (
	ErrNotAModel  = errors.New("not a Forage model: make one with `forage train` or `forage export --what model`")
	ErrNewerModel = errors.New("the model was written by a newer version of Forage: upgrade to use it")
	ErrCutOff     = errors.New("the model is cut off")
	ErrDamaged    = errors.New("the model is damaged: copy it again, or train a new one")
	ErrOtherRules = errors.New("the model was trained by a version of Forage that reads pages differently: train it again")
)

type header struct {
	Options     Options     `json:"options"`
	Rules       uint64      `json:"rules"`
	Labels      []string    `json:"labels"`
	Targets     []string    `json:"targets,omitempty"`
	Stats       Stats       `json:"stats"`
	Calibration calibration `json:"calibration"`
	Corrected   []string    `json:"corrected,omitempty"` // if there is a correction: the labels that the learner knows
}

// MarshalBinary gives the bytes of the model's file, which holds all that is needed to use it.
func (m *Model) MarshalBinary() ([]byte, error) {
	h := header{m.options, m.analyzer.Rules().Stamp(), m.labels, m.targets, m.stats, m.calibration, nil}
	if m.correction != nil {
		h.Corrected = m.correction.first
	}
	head, err := json.Marshal(h)
	if err != nil {
		return nil, fmt.Errorf("encoding the model: %w", err)
	}
	body := &encoder{}
	writeSlice(body, head)
	writeSlice(body, m.weighting.words.terms)
	writeSlice(body, m.weighting.rarity)
	m.scorer.write(body)
	if m.correction != nil {
		m.correction.write(body)
	}
	if lexicon, ok := m.analyzer.Rules().Thesaurus.(*wordnet.Lexicon); ok {
		writeSlice(body, []byte(lexicon.Text()))
	}
	return seal(body.bytes), nil
}

func seal(body []byte) []byte {
	file := binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)
	file = binary.LittleEndian.AppendUint64(file, uint64(len(body)))
	file = binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(body))
	return append(file, body...)
}

func unseal(file []byte) ([]byte, error) {
	if n := min(len(file), len(magic)); n == 0 || !bytes.Equal(file[:n], []byte(magic[:n])) {
		return nil, ErrNotAModel
	}
	if len(file) < prefixSize {
		return nil, fmt.Errorf("%w after %d bytes: copy it again, or train a new one", ErrCutOff, len(file))
	}
	fields, body := file[len(magic):], file[prefixSize:]
	switch size := binary.LittleEndian.Uint64(fields[4:]); {
	case binary.LittleEndian.Uint32(fields) > formatVersion:
		return nil, ErrNewerModel
	case uint64(len(body)) < size:
		return nil, fmt.Errorf("%w after %d of %d bytes: copy it again, or train a new one", ErrCutOff, len(file), size+uint64(prefixSize))
	case crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(fields[12:]):
		return nil, ErrDamaged
	}
	return body, nil
}

// Unmarshal reads the bytes of a model file.
func Unmarshal(file []byte) (*Model, error) {
	body, err := unseal(file)
	if err != nil {
		return nil, err
	}
	d := &decoder{bytes: body}
	var h header
	if json.Unmarshal(readSlice[byte](d), &h) != nil || h.Options.Validate() != nil {
		return nil, ErrDamaged
	}
	o := h.Options.WithDefaults()
	rules := o.rules()
	rules.Version3 = h.Rules != rules.Stamp()
	if h.Rules != rules.Stamp() {
		return nil, ErrOtherRules
	}
	terms, rarity := readSlice[extract.Term](d), readSlice[float32](d)
	d.require(len(terms) == len(rarity))
	learned := cmp.Or(len(h.Corrected), len(h.Labels))
	d.require(learned >= 2 && learned <= len(h.Labels) && slices.IsSorted(h.Labels) && h.Calibration.fits(learned))
	s := readScorer(d, o, learned, len(terms))
	var c *correction
	if len(h.Corrected) > 0 {
		c = &correction{h.Corrected, readLinear(d, len(h.Labels), len(terms))}
		d.require(len(c.weights) == len(h.Labels))
	}
	if len(o.Semantic) > 0 {
		rules.Thesaurus = wordnet.Parse(string(readSlice[byte](d)))
	}
	if !d.ok() {
		return nil, ErrDamaged
	}
	return &Model{
		options: o, labels: h.Labels, targets: h.Targets, stats: h.Stats, calibration: h.Calibration, scorer: s, correction: c,
		analyzer: extract.NewAnalyzer(rules), weighting: newWeighting(terms, rarity, o),
	}, nil
}

// Load reads a model file.
func Load(path string) (*Model, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the model: %w", err)
	}
	m, err := Unmarshal(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Save writes the model's file. Whatever happens, path holds either its old contents or the whole model.
func (m *Model) Save(path string) error {
	file, err := m.MarshalBinary()
	if err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err == nil {
		defer os.Remove(temporary.Name())
		_, err = temporary.Write(file)
		err = errors.Join(err, temporary.Chmod(0o644), temporary.Sync(), temporary.Close())
	}
	if err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("writing the model to %s: %w", path, err)
	}
	return nil
}
