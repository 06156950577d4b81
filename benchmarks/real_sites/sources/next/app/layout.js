export const metadata = { title: "Manual" };

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        <header><nav><a href="/jobs">Jobs</a> <a href="/limits">Limits</a></nav></header>
        <main>{children}</main>
        <footer>Built with Next.js.</footer>
      </body>
    </html>
  );
}
