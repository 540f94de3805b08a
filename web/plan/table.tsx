/** Rows of text, without the columns that are empty. */
import type { JSX } from 'preact';
import { FirstFew } from '../first-few.js';

interface Props {
  readonly header: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export function Table({ header, rows }: Props): JSX.Element {
  const columns = [...header.keys()].filter((column) => rows.some((row) => row[column]));
  return (
    <div>
      <FirstFew items={rows} count={8}>
        {(shown) => (
          <table>
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column}>{header[column]}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((row, index) => (
                <tr key={index}>
                  {columns.map((column) => (
                    <td key={column}>{row[column]}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </FirstFew>
    </div>
  );
}
