// Reads a block copied from a spreadsheet. It lands whole or, with a reason, not at all.

const ABSENT_WORDS = /^(a|ab|abs|absent)$/i;

// A mark, ABSENT, null for a blank, or undefined for anything else.
function readMark(text) {
  const plain = text.trim().replace(",", ".").replace(/\s*½$/, ".5");
  if (/^[-–—]?$/.test(plain)) return null;
  if (ABSENT_WORDS.test(plain)) return ABSENT;
  return /^(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : undefined;
}

// Case, commas and the order of the words make no difference.
const nameKey = (name) => name.normalize("NFC").toLowerCase().split(/[\s,"]+/).filter(Boolean).sort().join(" ");

// Returns [row, column, value] for each cell, or throws a RangeError. Names in the first column choose the rows.
function readBlock(text, sheet, top, left) {
  let lines = text.replace(/\r?\n$|\r$/, "").split(/\r\n|\r|\n/).map((line) => line.split("\t"));
  const named = lines.at(-1).length > 1 && lines.every(([first], line) => readMark(first) === undefined || !line) &&
    readMark(lines.at(-1)[0]) === undefined;
  const headings = sheet.data.columns.slice(left).map(({ heading }) => heading.toLowerCase());
  const headed = lines[0].slice(1).every((cell, place) => cell.trim().toLowerCase() === headings[place]);
  if (named && headed && !rowsNamed(sheet, lines[0][0]).length) lines = lines.slice(1);

  const rows = lines.map(([name], line) => (named ? rowNamed(sheet, name) : top + line));
  if (new Set(rows).size < rows.length) throw new RangeError("The block names one student twice.");
  if (rows.at(-1) >= sheet.height) {
    throw new RangeError(`The block has ${lines.length} rows, and there is room for ${sheet.height - top} from here.`);
  }
  return lines.flatMap((line, place) => {
    const cells = line.slice(named ? 1 : 0);
    if (cells.findLastIndex((cell) => cell.trim()) >= sheet.width - left) {
      throw new RangeError(`The block has ${cells.length} columns, and there is room for ${sheet.width - left} from here.`);
    }
    return cells.slice(0, sheet.width - left).map((cell, across) => checked(sheet, rows[place], left + across, cell));
  });
}

function rowsNamed(sheet, name) {
  return sheet.data.rows.flatMap((own, row) => (nameKey(own.name) === nameKey(name) ? [row] : []));
}

function rowNamed(sheet, name) {
  const rows = rowsNamed(sheet, name);
  if (rows.length === 1) return rows[0];
  throw new RangeError(`"${name.trim()}" is ${rows.length ? "more than one student's name" : "not a name on this sheet"}.`);
}

function checked(sheet, row, column, text) {
  const value = readMark(text);
  const where = `${sheet.data.rows[row].name}, ${sheet.data.columns[column].heading}`;
  if (value === undefined) throw new RangeError(`"${text.trim()}" is not a mark (${where}).`);
  if (isMark(value) && value > sheet.maximum(row, column)) {
    throw new RangeError(`${figure(value)} is above the maximum of ${figure(sheet.maximum(row, column))} (${where}).`);
  }
  return [row, column, value];
}
