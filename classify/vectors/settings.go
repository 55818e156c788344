package vectors

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// The files that say how a model is run. A model may lack any of them.
const (
	ConfigFile  = "config.json"
	PoolingFile = "1_Pooling/config.json"
	PromptsFile = "config_sentence_transformers.json"
)

// settings are what a model's weights do not tell.
type settings struct {
	heads         int
	epsilon       float32
	firstPosition int  // the row of the first token's position
	firstToken    bool // stands for the text, in place of the mean of all

	queryPrefix, passagePrefix string
}

func readSettings(dir string, dim int) (settings, error) {
	var s settings
	if err := s.readConfig(dir, dim); err != nil {
		return s, err
	}
	if err := s.readPooling(dir); err != nil {
		return s, err
	}
	return s, s.readPrefixes(dir)
}

// readJSON leaves the value as it is if there is no such file.
func readJSON[T any](dir, name string, value *T) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), value); err != nil {
		return fmt.Errorf("its %s is damaged: %w", name, err)
	}
	return nil
}

// usualHeads is the number of attention heads in published models of a width, or 0 if there is no usual one.
func usualHeads(dim int) int {
	const miniLMWidth, miniLMHeads, bertHeadWidth = 384, 12, 64
	switch {
	case dim == miniLMWidth:
		return miniLMHeads
	case dim%bertHeadWidth == 0:
		return dim / bertHeadWidth
	}
	return 0
}

func (s *settings) readConfig(dir string, dim int) error {
	var config struct {
		Type             string  `json:"model_type"`
		Heads            int     `json:"num_attention_heads"`
		DistilHeads      int     `json:"n_heads"`
		Activation       string  `json:"hidden_act"`
		DistilActivation string  `json:"activation"`
		Epsilon          float32 `json:"layer_norm_eps"`
		Positions        string  `json:"position_embedding_type"`
	}
	if err := readJSON(dir, ConfigFile, &config); err != nil {
		return err
	}
	switch config.Type {
	case "", "bert", "distilbert":
	case "roberta", "xlm-roberta", "camembert", "mpnet":
		s.firstPosition = positionAfterPadding
	default:
		return fmt.Errorf("it is of the type %q, and only BERT, DistilBERT, XLM-RoBERTa and MPNet can be run", config.Type)
	}
	if activation := cmp.Or(config.Activation, config.DistilActivation, "gelu"); activation != "gelu" {
		return fmt.Errorf("its activation is %q, and only gelu can be run", activation)
	}
	if positions := cmp.Or(config.Positions, "absolute"); positions != "absolute" {
		return fmt.Errorf("its positions are %q, and only absolute ones can be run", positions)
	}
	const bertEpsilon = 1e-12
	s.epsilon = cmp.Or(config.Epsilon, bertEpsilon)
	s.heads = cmp.Or(config.Heads, config.DistilHeads, usualHeads(dim))
	if s.heads <= 0 || dim%s.heads != 0 {
		return fmt.Errorf("it needs a %s with a num_attention_heads that divides %d", ConfigFile, dim)
	}
	return nil
}

func (s *settings) readPooling(dir string) error {
	pooling := struct {
		Mode  string `json:"pooling_mode"` // newer files have it in place of the others
		First bool   `json:"pooling_mode_cls_token"`
		Mean  bool   `json:"pooling_mode_mean_tokens"`
	}{Mean: true}
	if err := readJSON(dir, PoolingFile, &pooling); err != nil {
		return err
	}
	if pooling.Mode != "" {
		pooling.First, pooling.Mean = pooling.Mode == "cls", pooling.Mode == "mean"
	}
	if !pooling.First && !pooling.Mean {
		return fmt.Errorf("its %s asks for neither the mean of the tokens nor the first", PoolingFile)
	}
	s.firstToken = pooling.First
	return nil
}

// isE5 matches the folder of an e5 model, by itself or in the hub's cache. Only its name shows that it wants prefixes.
var isE5 = regexp.MustCompile(`(?i)[/_-]e5[_-][^/]*(/snapshots/[^/]+)?$`).MatchString

func (s *settings) readPrefixes(dir string) error {
	var config struct {
		Prompts struct{ Query, Document, Passage string }
	}
	if err := readJSON(dir, PromptsFile, &config); err != nil {
		return err
	}
	s.queryPrefix = config.Prompts.Query
	s.passagePrefix = cmp.Or(config.Prompts.Document, config.Prompts.Passage)
	if s.queryPrefix == "" && isE5(filepath.ToSlash(dir)) {
		s.queryPrefix, s.passagePrefix = "query: ", "passage: "
	}
	return nil
}
