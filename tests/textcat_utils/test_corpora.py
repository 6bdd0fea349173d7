import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textcat_utils import load_corpus, load_loans, load_polarity, load_reuters


def test_loans():
    assert load_loans()["approved"].value_counts().to_dict() == {"Yes": 9, "No": 6}


def test_polarity():
    assert load_polarity()["label"].value_counts().to_dict() == {"pos": 5331, "neg": 5331}


def test_reuters():
    train, test = load_reuters("train"), load_reuters("test")
    topics = [*train["topics"], *test["topics"]]
    assert (len(train), len(test)) == (7769, 3019)
    assert len({topic for each in topics for topic in each}) == 90
    assert sum(len(each) > 1 for each in topics) == 1629
    words = [split["text"].str.split().str.join(" ") for split in (test, train)]
    assert words[0].isin(words[1]).sum() == 6


def test_changing_a_corpus_changes_no_later_copy():
    load_reuters("test")["topics"][0].clear()
    assert load_reuters("test")["topics"][0] == ["trade"]


def rows(tmp_path, content, **options):
    path = tmp_path / "texts.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_corpus(path, **options).to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"fine, café",pos\nNA,0\n',
        "\ufeffLabel ; TEXT\r\npos;fine, café\r\n\r\n;\r\n0;NA\r\n",
        'My reviews,,\n\nid,text,label\n1,"fine, café", pos\n2,NA,0,\n',
        "label\ttext\npos\tfine, café\n0\tNA",
        'label\ttext\rpos\t"fine, café"\r0\tNA\r',
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert rows(tmp_path, content) == [["fine, café", "pos"], ["NA", "0"]]


def test_labels_in_another_letter_case_are_one_class(tmp_path):
    assert [label for _, label in rows(tmp_path, "text,label\na,Ham\nb,ham\nc,ham")] == ["ham"] * 3


def test_stray_quotes_in_a_tsv_swallow_no_row(tmp_path):
    texts = ['"Keep going', "plain", 'and stop"', '"a" or "b"']
    content = "".join(f"ham\t{text}\n" for text in texts)
    assert rows(tmp_path, content, text=1, label=0) == [[text, "ham"] for text in texts]


def test_stray_quotes_around_a_damaged_row_are_an_error(tmp_path):
    with pytest.raises(ValueError, match="line 2"):
        rows(tmp_path, 'label\ttext\nham\t"Keep\nbroken\nspam\tgoing\nham\tstop"\n')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("message,kind\nhi,ham\n", "no header row with the columns 'text' and 'label'"),
        ("text,label,Text\na,b,c\n", "two columns called 'text'"),
        ("text,label\nfine, really,pos\n", "line 2: 3 fields where 2 were expected"),
        ("text,label\na,pos\nb,\n", "line 3: the label is empty"),
        ('text,label\n"open,pos\nnext,neg\n', "line 2: a double quote is not closed"),
        ("text,label\n", "holds no texts"),
        ("text,label\n,pos\n,neg\n", "holds no texts"),
        ("", "holds no texts"),
        ("text,label\ncafé,pos\n".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_doubtful_table_names_the_cause(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        rows(tmp_path, content)


@given(
    texts=st.lists(st.text('ab ,;"\n', min_size=1).map(lambda text: f"x{text}"), min_size=1),
    separator=st.sampled_from(",;\t"),
)
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, texts, separator):
    table, content = [[text, "pos"] for text in texts], io.StringIO()
    csv.writer(content, delimiter=separator).writerows([["text", "label"], *table])
    assert rows(tmp_path_factory.getbasetemp(), content.getvalue()) == table


def test_a_folder_per_class(tmp_path):
    for name in ("sport/1.txt", "sport/old/2.txt", "travel/3", "travel/.DS_Store", "README"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name[-5:])
    assert load_corpus(tmp_path)["label"].tolist() == ["sport", "sport", "travel"]


def test_a_text_under_two_labels_is_kept_and_pointed_out(tmp_path, capsys):
    assert len(rows(tmp_path, "text,label\na,ham\na,Ham\nb,ham\n")) == 3
    assert capsys.readouterr().out == ""
    assert len(rows(tmp_path, "text,label\na,ham\nb,ham\na,spam\n")) == 3
    assert '"a" is under ham and spam' in capsys.readouterr().out


def make_files(root, names):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)


@pytest.mark.parametrize(
    ("files", "given", "words"),
    [
        ("a.xlsx", "a.xlsx", "is a workbook: save"),
        ("a.ZIP", "a.ZIP", "is an archive: unpack"),
        ("ham/1.docx spam/2.docx", "", "1.docx is a formatted document"),
        ("mail/ham/1 mail/spam/2", "", "too high.* as in .*mail.$"),
        ("data/mail/ham/1 data/mail/spam/2 notes/a.pdf", "", "too high.* as in .*mail.$"),
        ("train/ham/1 train/spam/2 test/ham/3 test/spam/4", "", "too high.* as in .*test.$"),
        ("mail.csv", "", "give the file, as in .*mail.csv"),
        ("data/mail.csv", "", "give the file, as in .*mail.csv"),
        ("ham/1 ham/2", "ham", "the one above it"),
    ],
)
def test_the_wrong_file_or_folder_gets_one_sentence(tmp_path, files, given, words):
    make_files(tmp_path, files)
    with pytest.raises(ValueError, match=words) as caught:
        load_corpus(tmp_path / given)
    assert ". " not in str(caught.value)


def test_a_workbook_that_was_only_renamed_is_recognised(tmp_path):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as workbook:
        workbook.writestr("xl/workbook.xml", "")
    with pytest.raises(ValueError, match="under another name"):
        rows(tmp_path, content.getvalue())


def test_classes_that_are_filed_by_year_load_with_a_note(tmp_path, capsys):
    make_files(tmp_path, "ham/2023/1 ham/2024/2 spam/2023/3 spam/2024/4 index.csv")
    assert load_corpus(tmp_path)["label"].tolist() == ["ham", "ham", "spam", "spam"]
    assert "top folders' names: ham, spam" in capsys.readouterr().out


@given(
    texts=st.lists(st.text("ab ,;\"'\n", min_size=1).map(lambda text: f"x{text}"), min_size=1),
    separator=st.sampled_from(",;\t"),
)
def test_a_file_quoted_with_apostrophes_is_read_back(tmp_path_factory, texts, separator):
    table, content = [[text, "pos"] for text in texts], io.StringIO()
    writer = csv.writer(content, delimiter=separator, quotechar="'", quoting=csv.QUOTE_ALL)
    writer.writerows([["text", "label"], *table])
    assert rows(tmp_path_factory.getbasetemp(), content.getvalue()) == table


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("text,label\n'it''s fine, really',pos\nbad,neg\n", {}),
        ("pos,'it''s fine, really'\nneg,'bad'\n", {"text": 1, "label": 0}),
        ("label\ttext\npos\t'it''s fine, really'\nneg\t'bad'\n", {}),
    ],
)
def test_single_quotes_only_where_they_are_needed(tmp_path, content, options):
    assert rows(tmp_path, content, **options) == [["it's fine, really", "pos"], ["bad", "neg"]]


def test_apostrophes_that_belong_to_a_text_stay(tmp_path):
    texts = ["'tis good", "the boys'", "'Jaws'", "plain"]
    content = "text,label\n" + "".join(f"{text},pos\n" for text in texts)
    assert [text for text, _ in rows(tmp_path, content)] == texts


def test_swapped_columns_are_refused_in_one_short_sentence(tmp_path, capsys):
    content = "".join(f"{'ham' if n % 5 else 'spam'}\tmessage {n}\n" for n in range(2000))
    with pytest.raises(ValueError, match="swap `text` and `label`") as caught:
        rows(tmp_path, content, text=0, label=1)
    assert len(str(caught.value)) < 300 and capsys.readouterr().out == ""


def test_no_note_grows_with_the_corpus(tmp_path, capsys):
    content = "".join(f"{n % 900},{n}{'x' * 300}\n" for n in range(1000))
    content += "".join(f"same,label {n}\n" for n in range(500))
    assert len(rows(tmp_path, content, text=0, label=1)) == 1500
    assert len(capsys.readouterr().out) < 1200


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("label,text,,\nham,Hello,,\nspam,Win, now,\n", {}),
        ("spam,Win, now\nham,Hello\n", {"text": 1, "label": 0}),
        ("Win, now,spam\nHello,ham\n", {"text": 0, "label": 1}),
    ],
)
def test_a_text_that_spills_into_an_unnamed_column_is_not_cut(tmp_path, content, options):
    with pytest.raises(ValueError, match="the text may go on in a column with no name"):
        rows(tmp_path, content, **options)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,ham\ntext,label\nb,ham\n", "Line 1 looks like a text, and is left out"),
        ('text,label\n"Keep,ham\nplain,spam\nstop",ham\n', "line 2 seems to hold other rows"),
        ('label,text\nham,"Keep\nham,stop"\n', "line 2 seems to hold other rows"),
        ("text,label,note\nfine, really,pos\nbad,neg\n", "Line 3 has fewer fields"),
        ("text,label\n" + "a,ham\nb,ham\n" * 5 + "c,hma\n", "1 class has only one text: hma"),
    ],
)
def test_what_may_have_lost_a_text_is_pointed_out(tmp_path, capsys, content, words):
    assert rows(tmp_path, content)
    assert words in capsys.readouterr().out


def test_no_file_of_a_folder_is_left_out_in_silence(tmp_path, capsys):
    make_files(tmp_path, "corpus/ham/1 corpus/stray.txt elsewhere/2")
    (tmp_path / "corpus" / "spam").symlink_to(tmp_path / "elsewhere")
    assert load_corpus(tmp_path / "corpus")["label"].tolist() == ["ham", "spam"]
    assert "left out: stray.txt" in capsys.readouterr().out


def test_labels_that_store_an_accent_in_two_ways_are_one_class(tmp_path):
    path = tmp_path / "corpus.csv"
    path.write_text("text,label\na,caf\u00e9\nb,cafe\u0301\nc,caf\u00e9\n", "utf-8")
    assert load_corpus(path)["label"].tolist() == ["caf\u00e9"] * 3
