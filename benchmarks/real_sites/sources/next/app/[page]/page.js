import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { marked } from "marked";
import { Suspense } from "react";

export const dynamic = "force-dynamic";

// Sections arrive out of order, each in a boundary inside the page's own.
async function Section({ markdown, number }) {
  await sleep((number * 37) % 100);
  return <section dangerouslySetInnerHTML={{ __html: marked.parse(markdown) }} />;
}

export default async function Page({ params }) {
  const text = await readFile(`manual/${basename((await params).page)}.md`, "utf8");
  return text.split(/^(?=## )/m).map((markdown, number) => (
    <Suspense key={number} fallback={<p>Fetching this section</p>}>
      <Section markdown={markdown} number={number} />
    </Suspense>
  ));
}
