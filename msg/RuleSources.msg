# Rule files, and files that extend their vocabulary.
RuleFile[] files
RuleFile[] vocabularies
