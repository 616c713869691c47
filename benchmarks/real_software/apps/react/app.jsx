import {useEffect, useState} from 'react';
import {createRoot} from 'react-dom/client';
import {HashRouter, Link, Route, Routes, useParams} from 'react-router-dom';
import site from './site.json';

const categories = [...new Set(site.articles.map(article => article.category))];

const Page = ({title, children}) => <><h1>{title}</h1>{children}</>;

const Links = ({articles}) => (
  <ul>{articles.map(({slug, title}) => <li key={slug}><Link to={`/articles/${slug}`}>{title}</Link></li>)}</ul>
);

function Listing({field}) {
  const {name} = useParams();
  return <Page title={name}><Links articles={site.articles.filter(article => article[field].includes(name))}/></Page>;
}

// As in most component libraries, only the chosen panel is in the document.
function Tabs({sections}) {
  const [chosen, choose] = useState(0);
  return <>
    <div role="tablist">
      {sections.map(([name], number) => (
        <button key={name} role="tab" aria-selected={number === chosen} onClick={() => choose(number)}>{name}</button>
      ))}
    </div>
    <div role="tabpanel"><p>{sections[chosen][1]}</p></div>
  </>;
}

function Article() {
  const {slug} = useParams();
  const [article, setArticle] = useState();
  useEffect(() => { fetch(`api/${slug}.json`).then(answer => answer.json()).then(setArticle); }, [slug]);
  if (!article) return <p>Loading…</p>;
  const date = article.dates.at(-1);
  return (
    <Page title={article.title}>
      <time dateTime={date}>{date.slice(0, 10)}</time>
      <p>{article.lead}</p>
      <Tabs sections={article.sections}/>
      <h2>See also</h2>
      <Links articles={article.related.map(number => site.articles[number])}/>
      {article.tags.map(tag => <Link key={tag} to={`/tag/${tag}`}>{tag} </Link>)}
    </Page>
  );
}

createRoot(document.getElementById('root')).render(
  <HashRouter>
    <div className="top">
      <Link to="/">Staff portal</Link> <Link to="/about">About</Link> <Link to="/contact">Contact</Link>{' '}
      {categories.map(name => <Link key={name} to={`/category/${name}`}>{name} </Link>)}
      <Link to="/rota">Rota</Link>
    </div>
    <div className="page">
      <Routes>
        <Route path="/" element={<Page title="Welcome"><p>Choose a subject from the menu.</p></Page>}/>
        <Route path="/about" element={<Page title="About"><p>{site.about}</p></Page>}/>
        <Route path="/contact" element={<Page title="Contact"><p>{site.contact}</p></Page>}/>
        <Route path="/category/:name" element={<Listing field="category"/>}/>
        <Route path="/tag/:name" element={<Listing field="tag"/>}/>
        <Route path="/articles/:slug" element={<Article/>}/>
        <Route path="*" element={<Page title="404"><p>Sorry, we could not find that page.</p></Page>}/>
      </Routes>
    </div>
  </HashRouter>,
);
